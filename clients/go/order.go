package venn

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
)

// These are the server's orders, for merging what partitions answer.

// integerOf accepts a 64-bit integer in its shortest spelling.
func integerOf(text string) (int64, bool) {
	value, err := strconv.ParseInt(text, 10, 64)
	return value, err == nil && strconv.FormatInt(value, 10) == text
}

func compareMembers(a, b string) int {
	x, aIsInteger := integerOf(a)
	y, bIsInteger := integerOf(b)
	switch {
	case aIsInteger && bIsInteger:
		return cmp.Compare(x, y)
	case aIsInteger:
		return -1
	case bIsInteger:
		return 1
	}
	return strings.Compare(a, b)
}

func compareScored(a, b Scored) int {
	return cmp.Or(cmp.Compare(a.Score, b.Score), compareMembers(a.Member, b.Member))
}

func compareRanked(a, b Scored) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), compareMembers(a.Member, b.Member))
}

func sortAsDrawn(members []string, seed string) {
	lots := make(map[string]string, len(members))
	for _, member := range members {
		mac := hmac.New(sha256.New, []byte(seed))
		mac.Write([]byte(member))
		lots[member] = string(mac.Sum(nil))
	}
	slices.SortFunc(members, func(a, b string) int { return strings.Compare(lots[a], lots[b]) })
}

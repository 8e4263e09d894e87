package venn

import (
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

const slots = 16384

func hashedPart(key string) string {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		return tag
	}
	return key
}

// slotOf gives the CRC-16 (XMODEM) of a whole text, as a slot.
func slotOf(text string) uint16 {
	var crc uint16
	for at := range len(text) {
		crc ^= uint16(text[at]) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return crc % slots
}

// tagFor gives a hash tag for the slot of a key that has none.
func tagFor(key string) string {
	if key != "" && !strings.Contains(key, "}") {
		return key
	}
	slot, tag := slotOf(key), 0
	for slotOf(strconv.Itoa(tag)) != slot {
		tag++
	}
	return strconv.Itoa(tag)
}

// besideKey gives another name in the slot of a key. Up to any brace it begins alike, for the sake
// of ACL patterns.
func besideKey(key, suffix string) string {
	if hashedPart(key) != key {
		return key + ":" + suffix
	}
	start, _, _ := strings.Cut(key, "{")
	return start + "{" + tagFor(key) + "}:" + suffix
}

// neighbour gives the key beside which a query of no keys goes. In a pipeline it is that of the
// command before, since a cluster's transaction must keep to one slot.
func (c Commands) neighbour() string {
	if pipe, isQueued := c.to.(redis.Pipeliner); isQueued && pipe.Len() > 0 {
		last, keyAt := pipe.Cmds()[pipe.Len()-1], 1
		if strings.HasPrefix(last.Name(), "squery") && last.Name() != "squerystore" {
			keyAt = 3
		}
		if args := last.Args(); keyAt < len(args) {
			if key, isText := args[keyAt].(string); isText {
				return key
			}
		}
	}
	return "venn"
}

// Connects with TLS and a client certificate.
package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(must(os.ReadFile(os.Getenv("VENN_CA"))))
	own := must(tls.LoadX509KeyPair(os.Getenv("VENN_CERT"), os.Getenv("VENN_KEY")))
	db := redis.NewClient(&redis.Options{
		Addr:      "localhost:" + cmp.Or(os.Getenv("VENN_PORT"), "6379"),
		TLSConfig: &tls.Config{RootCAs: authorities, Certificates: []tls.Certificate{own}},
	})

	ctx := context.Background()
	pipeline := db.Pipeline()
	for visitor := 0; visitor < 1000; visitor++ {
		pipeline.SAdd(ctx, "visitors", visitor)
	}
	must(pipeline.Exec(ctx))
	if visitors := must(db.SMembers(ctx, "visitors").Result()); len(visitors) != 1000 {
		log.Fatalf("got %d visitors", len(visitors))
	}
}

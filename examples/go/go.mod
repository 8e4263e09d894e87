module venn-examples

go 1.22

require github.com/redis/go-redis/v9 v9.17.2

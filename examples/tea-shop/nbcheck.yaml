# A small project with one fault of each common kind. From the repository's root:
#   go run ./cmd/nbcheck examples/tea-shop
globals: []

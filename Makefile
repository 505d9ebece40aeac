# Every target installs what it needs into .tools, which git ignores.

.PHONY: test demo lint sweep cover bench compare api newest

# The CLI tests fail rather than skip here.
test:
	scripts/with-cli go test -race -timeout 30m ./...
	scripts/with-cli go test -timeout 30m -run EveryAttribute ./examples/terraform-provider-inplace
	scripts/with-cli go test -C dev -timeout 30m ./...

demo:
	go run ./examples/demo

lint:
	go build ./...
	go vet ./...
	scripts/golangci-lint run --allow-serial-runners ./...
	cd dev && go vet ./... && ../scripts/golangci-lint run --allow-serial-runners ./...

# The fault sweeps, of which "make test" runs a sample.
sweep:
	scripts/sweep

cover:
	scripts/with-cli scripts/cover

bench:
	go test -C dev -run '^$$' -bench . ./bench
	go test -p 1 -run '^$$' -bench . ./strategy ./ec2

compare:
	scripts/compare

# Records the public API, after an addition to it.
api:
	scripts/api > api.txt

# Records today's newest dependencies, for scripts/test-upgraded.
newest:
	scripts/find-newest

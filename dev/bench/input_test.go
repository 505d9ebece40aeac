package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator returns a document of n parts. Seeds give it different key orders.
type generator func(n int, r *rand.Rand) string

// pair returns two spellings of the smallest document of at least size bytes.
func (g generator) pair(size int) (old, new string) {
	n := max(1, size*80/len(g(100, seeded(1)))) // a little short of it
	for len(g(n, seeded(1))) < size {
		n += 1 + n/100
	}
	return g(n, seeded(1)), g(n, seeded(2))
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func shuffled(r *rand.Rand, separator string, parts ...string) string {
	r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return strings.Join(parts, separator)
}

func object(r *rand.Rand, members ...string) string { return "{" + shuffled(r, ",", members...) + "}" }

func times(n int, part func(i int) string) []string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return parts
}

// containers is like the container definitions of an ECS task.
func containers(n int, r *rand.Rand) string {
	return object(r, `"family":"web"`, `"containers":[`+strings.Join(times(n, func(i int) string {
		return object(r,
			fmt.Sprintf(`"name":"service-%d"`, i),
			fmt.Sprintf(`"image":"registry.example.com/team/service:1.%d.0"`, i),
			`"cpu":256`, `"memory":512`, `"essential":true`, `"weight":0.25`,
			`"command":["serve","--port","8080"]`,
			`"ports":[`+object(r, `"containerPort":8080`, `"protocol":"tcp"`)+`]`,
			`"labels":`+object(r, `"team":"payments"`, `"stage":"production"`))
	}), ",")+"]")
}

// oneSideWith is containers, with the text from replaced by to in the second of a pair.
func oneSideWith(from, to string) generator {
	return func(n int, r *rand.Rand) string {
		if r.Uint64() == seeded(1).Uint64() {
			return containers(n, r)
		}
		return strings.ReplaceAll(containers(n, r), from, to)
	}
}

func wideObject(n int, r *rand.Rand) string {
	return object(r, times(n, func(i int) string { return fmt.Sprintf(`"setting_%05d":"value-%d"`, i, i) })...)
}

// policy keeps statements and actions in order, which is the peer's best case.
func policy(n int, r *rand.Rand) string {
	return object(r, `"Version":"2012-10-17"`, `"Statement":[`+strings.Join(times(n, func(i int) string {
		return object(r,
			fmt.Sprintf(`"Sid":"Statement%d"`, i), `"Effect":"Allow"`,
			`"Principal":{"AWS":"arn:aws:iam::123456789012:role/reader"}`,
			`"Action":["s3:GetObject","s3:ListBucket","s3:PutObject"]`,
			fmt.Sprintf(`"Resource":["arn:aws:s3:::bucket-%d","arn:aws:s3:::bucket-%[1]d/*"]`, i),
			`"Condition":{"StringEquals":`+object(r, `"aws:SourceVpc":"vpc-0123"`, `"s3:prefix":"home/"`)+`}`)
	}), ",")+"]")
}

func yamlList(n int, r *rand.Rand) string {
	return strings.Join(times(n, func(i int) string {
		return "- " + shuffled(r, "\n  ", fmt.Sprintf("name: service-%d", i), "cpu: 256", "essential: true", "command: [serve, --port, '8080']")
	}), "\n")
}

func xmlList(n int, r *rand.Rand) string {
	return `<services xmlns="urn:example">` + strings.Join(times(n, func(i int) string {
		return "\n  <service " + shuffled(r, " ", `cpu="256"`, `memory="512"`, `essential="true"`) + fmt.Sprintf("><name>service-%d</name></service>", i)
	}), "") + "\n</services>"
}

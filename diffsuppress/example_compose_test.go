package diffsuppress_test

import (
	"fmt"
	"time"

	"github.com/inplace/inplace/diffsuppress"
)

func ExampleEquivalence_Then() {
	statement := diffsuppress.Whitespace().
		Then(diffsuppress.OptionalSuffix(";")).
		Then(diffsuppress.CollapseWhitespace())
	fmt.Println(statement.Equal("SELECT 1", "  SELECT  1 ;\n"))

	encoded := diffsuppress.Base64().Then(diffsuppress.JSON())
	fmt.Println(encoded.Difference("eyJhIjoxfQ==", "eyJhIjoyfQ=="))
	// Output:
	// true
	// /a: 1 != 2 true
}

func ExampleCompareAt() {
	alert := diffsuppress.JSON(
		diffsuppress.CompareAt("/for", diffsuppress.Duration()),
		diffsuppress.CompareAt("/message", diffsuppress.Whitespace()),
	)
	fmt.Println(alert.Equal(`{"for":"5m0s","message":"hi"}`, `{"for":"5m","message":"hi\n"}`))
	fmt.Println(alert.Difference(`{"for":"5m0s"}`, `{"for":"6m"}`))
	// Output:
	// true
	// /for: "5m0s" != "6m" true
}

func ExampleIgnoreQuotes() {
	settings := diffsuppress.JSON(diffsuppress.IgnoreQuotes())
	fmt.Println(settings.Equal(`{"replicas":"2","hidden":"true"}`, `{"replicas":2,"hidden":true}`))
	fmt.Println(settings.Equal(`{"version":"1.1"}`, `{"version":1.10}`))
	// Output:
	// true
	// false
}

func ExampleNullIsMissing() {
	dashboard := diffsuppress.JSON(diffsuppress.NullIsMissing())
	fmt.Println(dashboard.Equal(`{"t":[{"q":"x"}]}`, `{"t":[{"q":"x","id":null}]}`))
	fmt.Println(dashboard.Equal(`{}`, `{"tags":[]}`))
	// Output:
	// true
	// false
}

func ExampleEmptyIsMissing() {
	dashboard := diffsuppress.JSON(diffsuppress.EmptyIsMissing())
	fmt.Println(dashboard.Equal(`{}`, `{"tags":[],"style":{"color":null}}`))
	fmt.Println(dashboard.Equal(`{}`, `{"width":0}`))
	// Output:
	// true
	// false
}

func ExampleDurationIn() {
	ttl := diffsuppress.DurationIn(time.Second)
	fmt.Println(ttl.Equal("86400", "24h"))
	fmt.Println(ttl.Equal("24", "24h"))
	// Output:
	// true
	// false
}

func ExampleIPOrCIDR() {
	source := diffsuppress.IPOrCIDR()
	fmt.Println(source.Equal("10.0.0.1", "10.0.0.1/32"))
	fmt.Println(source.Equal("2001:db8::", "2001:db8::/32"))
	// Output:
	// true
	// false
}

func ExampleDNSNameIn() {
	name := diffsuppress.DNSNameIn("zone")

	// In a schema, name.Suppress reads the attribute "zone" itself.
	siblings := func(string) string { return "example.com" }
	fmt.Println(name.EqualWithSiblings("www.example.com.", "www", siblings))
	fmt.Println(name.EqualWithSiblings("www.example.org.", "www", siblings))
	// Output:
	// true
	// false
}

// Demo shows the five classic provider bugs, without the library and with it.
//
//	go run ./examples/demo
//
// For each it applies the same two configs to a resource written the usual way
// and to the example provider's, through the SDK's own plan and apply and the
// clouds' own clients. The clouds are fakes in this process, so it needs no CLI,
// network or credentials. It exits 0 only if every bug shows without the library
// and is gone with it.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
)

func main() {
	log.SetOutput(io.Discard) // the SDK's debug log
	if err := demo(context.Background(), os.Stdout, scenarios()); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(ctx context.Context, w io.Writer, scenarios []scenario) error {
	fmt.Fprintln(w, "Five classic provider bugs, run through the real plugin SDK and cloud clients on fake clouds.")
	wrong := 0
	for _, s := range scenarios {
		usual, err := s.run(ctx, s.usual, (*schema.Provider).GRPCProvider)
		if err != nil {
			return fmt.Errorf("%s, the usual way: %w", s.title, err)
		}
		ours, err := s.run(ctx, s.ours, strategy.Server)
		if err != nil {
			return fmt.Errorf("%s, with inplace: %w", s.title, err)
		}
		s.print(w, usual, ours)
		if !s.broken(usual) || s.broken(ours) || !s.right(ours) {
			wrong++
		}
	}
	fmt.Fprintln(w, "\n* sets or clears a marker, from which the next apply could finish a killed update")
	if wrong > 0 {
		return fmt.Errorf("%d of %d cases did not come out as they should", wrong, len(scenarios))
	}
	fmt.Fprintf(w, "\nAll %d cases went wrong the usual way, and right with inplace.\n", len(scenarios))
	return nil
}

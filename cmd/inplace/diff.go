package main

import (
	"context"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/probe"
)

// diff prints the newly replacing changes as they come, and the others at the end.
func (j *job) diff(ctx context.Context) (found bool, err error) {
	base, err := j.open(ctx, j.base)
	if err != nil {
		return false, err
	}
	defer base.close()
	next, err := j.open(ctx, j.provider)
	if err != nil {
		return false, err
	}
	defer next.close()
	all := slices.Concat(base.provider.Types(), next.provider.Types())
	slices.Sort(all)
	names, err := matching(j.resource, slices.Compact(all))
	if err != nil {
		return false, err
	}

	replacing, others := 0, [][]probe.Difference{}
	err = each(ctx, j, names, func(ctx context.Context, worker int, name string) ([]probe.Difference, probe.Summary, error) {
		old, notInBase := base.resource(worker, name)
		new, notInNext := next.resource(worker, name)
		switch {
		case notInBase != nil:
			return nil, probe.InOneBuild(new), nil
		case notInNext != nil:
			return nil, probe.InOneBuild(old), nil
		}
		return probe.Diff(ctx, old, new)
	}, func(_ string, differences []probe.Difference) {
		replaces := func(d probe.Difference) bool { return d.Action == probe.Replace }
		first := slices.DeleteFunc(slices.Clone(differences), func(d probe.Difference) bool { return !replaces(d) })
		j.printDifferences("Newly replacing", replacing == 0, first)
		replacing += len(first)
		if rest := slices.DeleteFunc(differences, replaces); len(rest) > 0 {
			others = append(others, rest)
		}
	})
	total := replacing
	for i, differences := range others { // after an error too, since they are true
		j.printDifferences("Other differences", i == 0, differences)
		total += len(differences)
	}
	if err != nil {
		return false, err
	}
	return j.finish(counted(total, "difference")+", "+counted(replacing, "new replacement")+".", total > 0)
}

// printDifferences prints those of one resource type, and before the first its section's
// heading.
func (j *job) printDifferences(heading string, first bool, differences []probe.Difference) {
	switch {
	case len(differences) == 0:
		return
	case j.format == asJSON:
		printJSON(j.out, differences)
		return
	case first && j.format == asMarkdown:
		j.out.printf("## %s\n\n", heading)
	case first:
		j.out.printf("%s\n%s\n\n", heading, strings.Repeat("=", len(heading)))
	}
	grid := [][]string{{"attribute", "change", "was", "is"}}
	for _, d := range differences {
		is := string(d.Action)
		if d.Reason != "" {
			is += ": " + shortened(d.Reason)
		}
		grid = append(grid, []string{d.Attribute, strings.TrimSpace(string(d.Change) + " " + condition(d.Row)), string(d.BaseAction), is})
	}
	j.out.printGrid(j.format, differences[0].Resource, grid)
}

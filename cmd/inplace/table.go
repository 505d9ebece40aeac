package main

import (
	"context"

	"github.com/inplace/inplace/internal/probe"
)

func (j *job) table(ctx context.Context) (found bool, err error) {
	source := &goSource{out: j.out}
	err = eachResource(ctx, j, probe.Table, func(name string, rows []probe.Row) {
		switch j.format {
		case asJSON:
			printJSON(j.out, rows)
		case asGo:
			source.printTable(name, rows)
		default:
			j.out.printGrid(j.format, name, gridOf(rows))
		}
	})
	if err != nil {
		return false, err
	}
	return j.finish("", false)
}

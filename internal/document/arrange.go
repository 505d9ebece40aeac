package document

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"
)

var errDuplicate = errors.New("duplicate key")

// arrange rewrites the items, which begin at start, in their canonical order,
// less those that are dropped. Any fixed order will do, and by digest of the key
// is the cheapest: it sorts integers, and in linear time.
func (w *writer) arrange(k kind, start int, items []item) {
	unordered := k == kindMap || !w.verbatim && (k == kindBag || k == kindSet)
	// An entry of order is a digest above an index into items.
	order := slices.Grow(w.order[:0], len(items))[:len(items)]
	for i, it := range items {
		order[i] = uint64(i)
		if unordered {
			order[i] |= uint64(digest(first(w.buf[it.start:]))) << 32
		}
	}
	w.order = order
	if unordered {
		order = w.sort(order)
	}
	if inPlace(order, items, unordered) {
		return
	}

	source := append(w.scratch[:0], w.buf[start:]...)
	w.scratch = source
	key := func(entry uint64) value { return first(source[int(items[uint32(entry)].start)-start:]) }
	buf := w.buf[:start]
	for len(order) > 0 {
		n := 1
		for unordered && n < len(order) && order[n]>>32 == order[0]>>32 {
			n++
		}
		if n > 1 {
			slices.SortFunc(order[:n], func(a, b uint64) int { return bytes.Compare(key(a), key(b)) })
		}
		for i, entry := range order[:n] {
			repeat := i > 0 && k != kindBag && bytes.Equal(key(entry), key(order[i-1]))
			if repeat && k == kindMap {
				w.fail(errDuplicate)
			}
			if it := items[uint32(entry)]; !repeat && !it.dropped {
				buf = append(buf, source[int(it.start)-start:int(it.end)-start]...)
			}
		}
		order = order[n:]
	}
	w.buf = buf
}

// inPlace reports whether order surely neither moves nor drops an item.
func inPlace(order []uint64, items []item, unordered bool) bool {
	for i, entry := range order {
		if int(uint32(entry)) != i || items[i].dropped || unordered && i > 0 && entry>>32 == order[i-1]>>32 {
			return false
		}
	}
	return true
}

// sort orders entries by their digests, with a radix sort if there are many.
func (w *writer) sort(entries []uint64) []uint64 {
	if len(entries) < 256 {
		slices.Sort(entries)
		return entries
	}
	w.spare = slices.Grow(w.spare[:0], len(entries))[:len(entries)]
	sorted := w.spare
	for shift := 32; shift < 64; shift += 8 {
		var next [256]int
		for _, e := range entries {
			next[byte(e>>shift)]++
		}
		sum := 0
		for i, n := range next {
			next[i], sum = sum, sum+n
		}
		for _, e := range entries {
			sorted[next[byte(e>>shift)]] = e
			next[byte(e>>shift)]++
		}
		entries, sorted = sorted, entries
	}
	return entries
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// digest is the same in every process, so that canonical forms are. A collision
// costs a comparison and nothing else.
func digest(v value) uint32 {
	switch n := len(v); {
	case n < 8:
		return binary.LittleEndian.Uint32(v[n-4:])
	case n <= 16+headerSize: // most keys, for which calling crc32 costs more than the sum
		const odd1, odd2 = 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f
		head, tail := binary.LittleEndian.Uint64(v[min(headerSize, n-8):]), binary.LittleEndian.Uint64(v[n-8:])
		hi, lo := bits.Mul64(head^odd1, tail^odd2)
		return uint32((hi ^ lo) >> 32)
	}
	return crc32.Checksum(v, castagnoli)
}

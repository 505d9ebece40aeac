package engine

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// propose merges state and config into the value that Terraform offers the
// provider as a starting point: the config, with the prior value of each
// computed attribute that it leaves null.
func (b *block) propose(prior, config cty.Value) cty.Value {
	if !present(config) || !present(prior) {
		return config
	}
	attrs := make(map[string]cty.Value, len(b.fields))
	for name, f := range b.fields {
		p, c := prior.GetAttr(name), config.GetAttr(name)
		switch {
		case f.isBlock:
			attrs[name] = f.proposeBlocks(p, c)
		case f.computed && c.IsNull():
			attrs[name] = p
		default:
			attrs[name] = c
		}
	}
	return cty.ObjectVal(attrs)
}

// proposeBlocks pairs blocks by position or key, and in a set by content.
func (f field) proposeBlocks(prior, config cty.Value) cty.Value {
	if f.typ.IsObjectType() || !present(config) || !present(prior) {
		return f.elem.propose(prior, config)
	}
	keys, elems := elements(config)
	priorKeys, priors := elements(prior)
	for i, c := range elems {
		if f.typ.IsSetType() {
			if j := slices.IndexFunc(priors, func(p cty.Value) bool { return f.elem.couldYield(c, p) }); j >= 0 {
				elems[i] = f.elem.propose(priors[j], c)
				priors = slices.Delete(priors, j, j+1)
			}
		} else if i < len(priors) && priorKeys[i] == keys[i] {
			elems[i] = f.elem.propose(priors[i], c)
		} else if j := slices.Index(priorKeys, keys[i]); j >= 0 {
			elems[i] = f.elem.propose(priors[j], c)
		}
	}
	return collect(f.typ, keys, elems)
}

// couldYield reports whether prior is config with only computed attributes
// filled in. Like Terraform, it does not look for those inside a further set.
func (b *block) couldYield(config, prior cty.Value) bool {
	if !present(config) || !present(prior) {
		return same(config, prior)
	}
	for _, name := range b.names {
		f, c, p := b.fields[name], config.GetAttr(name), prior.GetAttr(name)
		if same(c, p) || f.computed && c.IsNull() {
			continue
		}
		if !f.isBlock || f.typ.IsSetType() || !present(c) || !present(p) {
			return false
		}
		keys, configs := f.blocks(c)
		priorKeys, priors := f.blocks(p)
		if !slices.Equal(keys, priorKeys) || !slices.EqualFunc(configs, priors, f.elem.couldYield) {
			return false
		}
	}
	return true
}

// invalid returns the paths at which a plan takes a liberty that Terraform
// allows only SDK v2: a configured attribute must be planned as configured or
// as it was, and only a computed one may be filled in. Sets of blocks are not
// checked.
func (b *block) invalid(prior, config, planned cty.Value, path string) []string {
	if !present(config) || !present(planned) {
		if config.RawEquals(planned) {
			return nil
		}
		return []string{path}
	}
	var out []string
	for _, name := range b.names {
		f, c, p, path := b.fields[name], config.GetAttr(name), planned.GetAttr(name), join(path, name)
		was, _ := lookup(prior, []string{name})
		switch {
		case f.isBlock && f.typ.IsSetType(), f.writeOnly, c.RawEquals(p), f.computed && c.IsNull():
		case f.isBlock && f.typ.IsObjectType():
			out = append(out, f.elem.invalid(was, c, p, path)...)
		case f.isBlock && present(c) && present(p) && c.LengthInt() == p.LengthInt():
			keys, configs := elements(c)
			_, plans := elements(p)
			for i, key := range keys {
				was, _ := lookup(was, []string{key})
				out = append(out, f.elem.invalid(was, configs[i], plans[i], join(path, key))...)
			}
		case f.isBlock || c.IsNull() || was.IsNull() || !same(was, p):
			out = append(out, path)
		}
	}
	return out
}

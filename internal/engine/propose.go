package engine

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// propose merges state and config into the value that Terraform offers the
// provider as a starting point: the config, with the prior value of each
// computed attribute that it leaves null.
func (b *Block) propose(prior, config cty.Value) cty.Value {
	if !present(config) || !present(prior) {
		return config
	}
	attrs := make(map[string]cty.Value, len(b.Fields))
	for _, f := range b.Fields {
		p, c := prior.GetAttr(f.Name), config.GetAttr(f.Name)
		switch {
		case f.Computed && c.IsNull() && !f.wasConfigured(p):
			attrs[f.Name] = p
		case f.hasOwnFields():
			attrs[f.Name] = f.proposeBlocks(p, c)
		default:
			attrs[f.Name] = c
		}
	}
	return cty.ObjectVal(attrs)
}

// wasConfigured reports whether the prior value of an optional nested attribute has a
// field that is not computed. Terraform then takes it that the config has removed it.
func (f *Field) wasConfigured(prior cty.Value) bool {
	if !f.IsNested || f.ReadOnly || !present(prior) {
		return false
	}
	_, objects := f.blocks(prior)
	return slices.ContainsFunc(objects, func(object cty.Value) bool {
		return present(object) && slices.ContainsFunc(f.Elem.Fields, func(field *Field) bool {
			v := object.GetAttr(field.Name)
			return (!field.Computed && !v.IsNull()) || field.wasConfigured(v)
		})
	})
}

// proposeBlocks pairs blocks by position or key, and in a set by content.
func (f *Field) proposeBlocks(prior, config cty.Value) cty.Value {
	if f.Type.IsObjectType() || !present(config) || !present(prior) {
		return f.Elem.propose(prior, config)
	}
	keys, elems := elements(config)
	priorKeys, priors := elements(prior)
	for i, c := range elems {
		if f.Type.IsSetType() {
			if j := slices.IndexFunc(priors, func(p cty.Value) bool { return f.Elem.couldYield(c, p) }); j >= 0 {
				elems[i] = f.Elem.propose(priors[j], c)
				priors = slices.Delete(priors, j, j+1)
			}
		} else if i < len(priors) && priorKeys[i] == keys[i] {
			elems[i] = f.Elem.propose(priors[i], c)
		} else if j := slices.Index(priorKeys, keys[i]); j >= 0 {
			elems[i] = f.Elem.propose(priors[j], c)
		}
	}
	return collect(f.Type, keys, elems)
}

// couldYield reports whether prior is config with only computed attributes
// filled in. Like Terraform, it does not look for those inside a further set.
func (b *Block) couldYield(config, prior cty.Value) bool {
	if !present(config) || !present(prior) {
		return same(config, prior)
	}
	for _, f := range b.Fields {
		c, p := config.GetAttr(f.Name), prior.GetAttr(f.Name)
		if same(c, p) || f.Computed && c.IsNull() {
			continue
		}
		if !f.hasOwnFields() || f.Type.IsSetType() || !present(c) || !present(p) {
			return false
		}
		keys, configs := f.blocks(c)
		priorKeys, priors := f.blocks(p)
		if !slices.Equal(keys, priorKeys) || !slices.EqualFunc(configs, priors, f.Elem.couldYield) {
			return false
		}
	}
	return true
}

// invalid returns the paths at which a plan takes a liberty that Terraform
// allows only SDK v2: a configured attribute must be planned as configured or
// as it was, and only a computed one may be filled in. Sets of blocks are not
// checked.
func (b *Block) invalid(prior, config, planned cty.Value, path string) []string {
	if !present(config) || !present(planned) {
		if config.RawEquals(planned) {
			return nil
		}
		return []string{path}
	}
	var out []string
	for _, f := range b.Fields {
		c, p, path := config.GetAttr(f.Name), planned.GetAttr(f.Name), join(path, f.Name)
		was, _ := lookup(prior, []string{f.Name})
		keptAsItWas := !f.IsBlock && !c.IsNull() && !was.IsNull() && same(was, p)
		bothPresent := present(c) && present(p)
		switch {
		case f.WriteOnly, c.RawEquals(p), f.Computed && c.IsNull(), keptAsItWas:
		case f.hasOwnFields() && f.Type.IsSetType() && (f.IsBlock || bothPresent):
		case f.hasOwnFields() && f.Type.IsObjectType():
			out = append(out, f.Elem.invalid(was, c, p, path)...)
		case f.hasOwnFields() && bothPresent && c.LengthInt() == p.LengthInt():
			keys, configs := elements(c)
			_, plans := elements(p)
			for i, key := range keys {
				was, _ := lookup(was, []string{key})
				out = append(out, f.Elem.invalid(was, configs[i], plans[i], join(path, key))...)
			}
		default:
			out = append(out, path)
		}
	}
	return out
}

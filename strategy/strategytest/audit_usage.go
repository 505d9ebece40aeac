package strategytest

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"
)

// A usage is what the source of a CRUD function, and of all it refers to in its
// package, says about the attributes it handles. The audit may not call the
// function, and no plan shows what it would do.
type usage struct {
	// gets and sets hold the top-level attributes that it gets from its
	// ResourceData and sets there.
	gets, sets map[string]bool
	// complete says that it touches no others.
	complete bool
	// words holds each part of each string in the code, split at dots, and
	// imported holds, in lower case, the names of other packages' constants
	// that it uses as keys.
	words    map[string]bool
	imported []string
}

// uses reports whether the code gets an attribute, or has a key such as
// names.AttrDiskSize that looks like its name.
func (u usage) uses(name string) bool {
	joined := strings.ReplaceAll(name, "_", "")
	return u.gets[name] || slices.ContainsFunc(u.imported, func(id string) bool { return strings.HasSuffix(id, joined) })
}

// mentions reports whether the code has an attribute's name anywhere.
func (u usage) mentions(name string) bool { return u.words[name] || u.uses(name) }

// usage follows names and not types, so it errs towards finding an attribute
// used. Any use of a ResourceData that it cannot follow makes it incomplete.
func (p *sourcePackage) usage(fn, skip ast.Node) usage {
	u := usage{gets: map[string]bool{}, sets: map[string]bool{}, words: map[string]bool{}, complete: fn != nil}
	if fn == nil {
		return u
	}
	queue, seen := []ast.Node{fn}, map[ast.Node]bool{fn: true, skip: true}
	for i := 0; i < len(queue); i++ {
		w := walk{p, &u, dataParameters(queue[i]), map[*ast.Ident]bool{}, keyParameter(queue[i])}
		ast.Inspect(queue[i], func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.BasicLit:
				if text, ok := p.constant(n); ok {
					for part := range strings.SplitSeq(text, ".") {
						u.words[part] = true
					}
				}
			case *ast.IndexExpr:
				w.noteImported(n.Index)
			case *ast.CallExpr:
				w.follow(n)
			case *ast.Ident:
				if w.isData(n) && !w.followed[n] {
					u.complete = false
				}
				for _, decl := range p.decls[n.Name] {
					if n.Name != "_" && !seen[decl] {
						seen[decl], queue = true, append(queue, decl)
					}
				}
			}
			return true
		})
	}
	return u
}

// A walk adds one declaration to a usage.
type walk struct {
	*sourcePackage
	found *usage
	// data has the ResourceData parameters, and followed the uses of them that
	// are accounted for.
	data     []*ast.Ident
	followed map[*ast.Ident]bool
	// keyParameter names the key that its callers supply, if any.
	keyParameter string
}

func (w walk) isData(id *ast.Ident) bool {
	return !slices.Contains(w.data, id) && slices.ContainsFunc(w.data, func(d *ast.Ident) bool { return d.Name == id.Name })
}

func (w walk) noteImported(key ast.Expr) {
	if name, ok := key.(*ast.SelectorExpr); ok {
		w.found.imported = append(w.found.imported, strings.ToLower(strings.ReplaceAll(name.Sel.Name, "_", "")))
	}
}

var getters = []string{"Get", "GetOk", "GetOkExists", "GetChange", "HasChange", "HasChanges"}

// follow accounts for a ResourceData in a call, where it can.
func (w walk) follow(call *ast.CallExpr) {
	switch callee := call.Fun.(type) {
	case *ast.Ident:
		for _, decl := range w.decls[callee.Name] {
			if len(dataParameters(decl)) == 0 {
				continue
			}
			if keyParameter(decl) != "" && len(call.Args) == 2 {
				w.note(w.found.gets, call.Args[1])
			}
			for _, arg := range call.Args {
				if id, ok := arg.(*ast.Ident); ok {
					w.followed[id] = true
				}
			}
		}
	case *ast.SelectorExpr:
		d, ok := callee.X.(*ast.Ident)
		if !ok || !w.isData(d) {
			return
		}
		switch method := callee.Sel.Name; {
		case method == "Set":
			w.note(w.found.sets, call.Args[0])
		case slices.Contains(getters, method):
			for _, arg := range call.Args {
				if id, ok := arg.(*ast.Ident); !ok || id.Name != w.keyParameter {
					w.note(w.found.gets, arg)
				}
			}
		case !slices.Contains([]string{"Id", "SetId", "Timeout", "IsNewResource", "Partial"}, method):
			return
		}
		w.followed[d] = true
	}
}

// note adds the top-level attribute of a key to a set.
func (w walk) note(set map[string]bool, key ast.Expr) {
	w.noteImported(key)
	if text, ok := w.constant(key); ok {
		top, _, _ := strings.Cut(text, ".")
		set[top] = true
	} else {
		w.found.complete = false
	}
}

// keyParameter returns the name of key in a helper such as
//
//	func getOk(d *schema.ResourceData, key string) (any, bool) { return d.GetOk(key) }
//
// It must have one statement, so that the key is still what its caller gave.
func keyParameter(decl ast.Node) string {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok || fn.Recv != nil || fn.Body == nil || len(fn.Body.List) != 1 || len(fn.Type.Params.List) != 2 {
		return ""
	}
	key := fn.Type.Params.List[1]
	typ, isName := key.Type.(*ast.Ident)
	if _, returns := fn.Body.List[0].(*ast.ReturnStmt); !returns || !isName || typ.Name != "string" || len(key.Names) != 1 {
		return ""
	}
	return key.Names[0].Name
}

// constant returns the value of a string literal, or of a constant set to one.
func (p *sourcePackage) constant(e ast.Expr) (string, bool) {
	if id, ok := e.(*ast.Ident); ok {
		e = p.constants[id.Name]
	}
	lit, ok := e.(*ast.BasicLit)
	if !ok {
		return "", false
	}
	text, err := strconv.Unquote(lit.Value)
	return text, err == nil
}

// dataParameters returns the parameters of type *schema.ResourceData in n.
func dataParameters(n ast.Node) (names []*ast.Ident) {
	ast.Inspect(n, func(n ast.Node) bool {
		if field, ok := n.(*ast.Field); ok {
			if star, ok := field.Type.(*ast.StarExpr); ok {
				if typ, ok := star.X.(*ast.SelectorExpr); ok && typ.Sel.Name == "ResourceData" {
					names = append(names, field.Names...)
				}
			}
		}
		return true
	})
	return slices.DeleteFunc(names, func(id *ast.Ident) bool { return id.Name == "_" })
}

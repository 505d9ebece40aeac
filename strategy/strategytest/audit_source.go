package strategytest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A usage is what the source of a CRUD function, and of all it refers to in its
// package, says about the attributes it handles. The audit may not call the
// function, and no plan shows what it would do.
type usage struct {
	// named holds each part of each string in the code, split at dots.
	named map[string]bool
	// read holds the top-level attributes that it gets from its ResourceData.
	read map[string]bool
	// complete says that it can touch no attribute that it does not name.
	complete bool
}

// ignores reports whether the function is known to have nothing to do with an
// attribute. One that names none at all is taken for a stub.
func (u usage) ignores(name string, of map[string]*schema.Schema) bool {
	if !u.complete || u.named[name] {
		return false
	}
	for other := range of {
		if u.named[other] {
			return true
		}
	}
	return false
}

// crud holds the usage of each of a resource's functions. That of update leaves
// out the read with which it usually ends.
type crud struct{ create, read, update usage }

// isRemote reports whether Create sends an attribute and Read brings it back.
// Any other may be a setting of the provider's own, such as how long to wait,
// for which saving the new value is the whole update.
func (c crud) isRemote(name string) bool {
	return c.create.read[name] && c.read.named[name] && !c.read.read[name]
}

// sources holds parsed packages by directory.
type sources map[string]*sourcePackage

type sourcePackage struct {
	files *token.FileSet
	// decls holds the top-level functions, methods, variables and constants.
	decls     map[string][]ast.Node
	constants map[string]ast.Expr
}

//nolint:staticcheck // Providers still use the functions without a context.
func (s sources) crud(r *schema.Resource) crud {
	readIn, read := s.find(r.Read, r.ReadContext, r.ReadWithoutTimeout)
	butRead := func(p *sourcePackage, fn ast.Node) usage { return p.usage(fn, read) }
	return crud{
		create: butRead(s.find(r.Create, r.CreateContext, r.CreateWithoutTimeout)),
		read:   readIn.usage(read, nil),
		update: butRead(s.find(r.Update, r.UpdateContext, r.UpdateWithoutTimeout)),
	}
}

// find returns the syntax of the first function that is not nil. It returns nil
// if the source is not where the compiler found it.
func (s sources) find(funcs ...any) (p *sourcePackage, found ast.Node) {
	i := slices.IndexFunc(funcs, func(f any) bool { return !reflect.ValueOf(f).IsNil() })
	if i < 0 {
		return nil, nil
	}
	pc := reflect.ValueOf(funcs[i]).Pointer()
	file, line := runtime.FuncForPC(pc).FileLine(pc)
	dir := filepath.Dir(file)
	if s[dir] == nil {
		s[dir] = parsePackage(dir)
	}
	p = s[dir]
	innermost := func(n ast.Node) bool {
		if n == nil {
			return false
		}
		start, end := p.files.Position(n.Pos()), p.files.Position(n.End())
		if filepath.ToSlash(start.Filename) != file || line < start.Line || end.Line < line {
			return false
		}
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			found = n
		}
		return true
	}
	for _, decls := range p.decls {
		for _, decl := range decls {
			ast.Inspect(decl, innermost)
		}
	}
	return p, found
}

func parsePackage(dir string) *sourcePackage {
	p := &sourcePackage{files: token.NewFileSet(), decls: map[string][]ast.Node{}, constants: map[string]ast.Expr{}}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, path := range paths {
		file, err := parser.ParseFile(p.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			continue // It cannot be part of the build.
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				p.decls[decl.Name.Name] = append(p.decls[decl.Name.Name], decl)
			case *ast.GenDecl:
				p.addValues(decl)
			}
		}
	}
	return p
}

func (p *sourcePackage) addValues(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok {
			for i, name := range spec.Names {
				p.decls[name.Name] = append(p.decls[name.Name], spec)
				if decl.Tok == token.CONST && i < len(spec.Values) {
					p.constants[name.Name] = spec.Values[i]
				}
			}
		}
	}
}

// usage follows names and not types, so it errs towards finding an attribute
// named. Any use of a ResourceData that it cannot follow makes it incomplete.
func (p *sourcePackage) usage(fn, skip ast.Node) usage {
	u := usage{named: map[string]bool{}, read: map[string]bool{}, complete: fn != nil}
	if fn == nil {
		return u
	}
	queue, seen := []ast.Node{fn}, map[ast.Node]bool{fn: true, skip: true}
	for i := 0; i < len(queue); i++ {
		data := dataParameters(queue[i])
		followed := map[*ast.Ident]bool{}
		isData := func(id *ast.Ident) bool {
			return slices.ContainsFunc(data, func(d *ast.Ident) bool { return d != id && d.Name == id.Name })
		}
		ast.Inspect(queue[i], func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.BasicLit:
				if text, ok := p.constant(n); ok {
					for part := range strings.SplitSeq(text, ".") {
						u.named[part] = true
					}
				}
			case *ast.CallExpr:
				p.follow(n, isData, followed, u.read)
			case *ast.Ident:
				if isData(n) && !followed[n] && !slices.Contains(data, n) {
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

// follow marks the uses of a ResourceData in a call that reach only attributes
// named in this package, and notes the keys that the call reads.
func (p *sourcePackage) follow(call *ast.CallExpr, isData func(*ast.Ident) bool, followed map[*ast.Ident]bool, read map[string]bool) {
	switch callee := call.Fun.(type) {
	case *ast.Ident:
		if slices.ContainsFunc(p.decls[callee.Name], func(d ast.Node) bool { return len(dataParameters(d)) > 0 }) {
			for _, arg := range call.Args {
				if id, ok := arg.(*ast.Ident); ok {
					followed[id] = true
				}
			}
		}
	case *ast.SelectorExpr:
		d, ok := callee.X.(*ast.Ident)
		if !ok || !isData(d) {
			return
		}
		switch callee.Sel.Name {
		case "Id", "SetId", "Timeout", "IsNewResource", "Partial":
			followed[d] = true
		case "Set":
			_, followed[d] = p.constant(call.Args[0])
		case "Get", "GetOk", "GetOkExists", "GetChange", "HasChange", "HasChanges":
			followed[d] = true
			for _, arg := range call.Args {
				key, ok := p.constant(arg)
				top, _, _ := strings.Cut(key, ".")
				read[top], followed[d] = true, followed[d] && ok
			}
		}
	}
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

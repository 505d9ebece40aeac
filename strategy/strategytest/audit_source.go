package strategytest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// crud holds the usage of each of a resource's functions. Those of create and
// update leave out the read with which they usually end.
type crud struct{ create, read, update usage }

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

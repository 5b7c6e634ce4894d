package library

import (
	"path/filepath"
	"slices"
)

// Packages returns, by name, the packages that the project distributes: from its root, or from a
// folder there that has a pyproject.toml. All callers share the map.
func (p *Project) Packages() map[string]Object { return p.packages() }

func (p *Project) findPackages() map[string]Object {
	roots := slices.Clone(p.roots())
	for name, held := range p.list(p.root) {
		if folder := filepath.Join(p.root, name); held&isFolder != 0 && p.list(folder)["pyproject"]&isManifest != 0 {
			roots = append(roots, p.layoutRoots(folder)...)
		}
	}
	slices.Sort(roots)
	packages := map[string]Object{}
	for _, root := range roots {
		for name, held := range p.list(root) {
			if held&isFolder != 0 && name != "tests" && p.IsPackage(filepath.Join(root, name)) {
				packages[name] = p.child(root, name)
			}
		}
	}
	return packages
}

package mkdocs

import (
	"path"
	"slices"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// configChain is a config and the files that it inherits from, child first.
type configChain []settings.File

// readConfig reads a site's config with all that it inherits.
func readConfig(s *site.Site) (settings.Map, configChain) {
	var chain configChain
	var values settings.Map
	for files := []string{s.Config}; ; {
		file := files[len(files)-1]
		own := s.ReadConfig(file)
		chain, values = append(chain, own), own.Values.Merged(values)
		if own.Values.Text("INHERIT") == "" {
			return values, chain
		}
		parent := path.Join(path.Dir(file), own.Values.Text("INHERIT"))
		if slices.Contains(files, parent) {
			s.Unreadable(own.Locate(settings.Child(own.Root, "INHERIT")), "`INHERIT` leads back to `%s`; break the circle", parent)
			return values, chain
		}
		if !s.Files.IsFile(parent) {
			s.NotModelled("the site's config inherits from a file that is not there", "`"+s.Config+"` inherits from `"+parent+"`, which is not there; generate it first")
			return values, chain
		}
		files = append(files, parent)
	}
}

// definition returns the node that sets a key, from the first file that does.
func (c configChain) definition(keys ...string) (settings.File, *yaml.Node) {
	for _, file := range c {
		node := file.Root
		for _, key := range keys {
			node = settings.Child(node, key)
		}
		if node != nil {
			return file, node
		}
	}
	return c[0], nil
}

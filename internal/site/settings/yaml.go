package settings

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/markdown"
)

// yamlReader gives nodes the values that MkDocs' loader would, without running any Python. It
// remembers anchored nodes, so that aliases cost nothing and cannot loop.
type yamlReader map[*yaml.Node]any

func (r yamlReader) value(node *yaml.Node) any {
	if node.Kind == yaml.AliasNode {
		return r[node.Alias]
	}
	value := r.tagged(node)
	if node.Anchor != "" {
		r[node] = value
	}
	return value
}

func (r yamlReader) tagged(node *yaml.Node) any {
	switch {
	case strings.HasPrefix(node.Tag, "!!python/") && strings.Contains(node.Tag, ":"):
		_, name, _ := strings.Cut(node.Tag, ":")
		return markdown.PythonObject{Name: name, Keywords: AsMap(r.untagged(node)).Section("kwds")}
	case node.Tag == "!ENV":
		return r.environment(node)
	case node.Tag == "!relative":
		return cmp.Or(node.Value, markdown.PageFolder)
	}
	return r.untagged(node)
}

// environment reads !ENV NAME and !ENV [NAME, OTHER, default].
func (r yamlReader) environment(node *yaml.Node) any {
	names, otherwise := []*yaml.Node{node}, any(nil)
	if node.Kind == yaml.SequenceNode {
		names = node.Content
		if len(names) > 1 {
			names, otherwise = names[:len(names)-1], r.value(names[len(names)-1])
		}
	}
	for _, name := range names {
		if value, set := os.LookupEnv(name.Value); set {
			return scalar(&yaml.Node{Kind: yaml.ScalarNode, Value: value})
		}
	}
	return otherwise
}

func (r yamlReader) untagged(node *yaml.Node) any {
	switch node.Kind {
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.value(item)
		}
		return items
	case yaml.MappingNode:
		mapping := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			if value := r.value(pair[1]); pair[0].Tag != "!!merge" {
				mapping[pair[0].Value] = value
			} else {
				mergeInto(mapping, value)
			}
		}
		return mapping
	}
	return scalar(node)
}

// mergeInto applies YAML's << key, which never overrides.
func mergeInto(mapping map[string]any, merged any) {
	for _, item := range AsList(merged) {
		for key, value := range AsMap(item) {
			if _, set := mapping[key]; !set {
				mapping[key] = value
			}
		}
	}
}

func scalar(node *yaml.Node) any {
	if node.Style == 0 { // PyYAML follows YAML 1.1
		switch strings.ToLower(node.Value) {
		case "yes", "on":
			return true
		case "no", "off":
			return false
		}
	}
	var value any
	if tag := node.ShortTag(); tag == "!!str" || tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	return value
}

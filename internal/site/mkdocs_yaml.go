package site

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// yamlFile is one file of an MkDocs config, kept for the positions of what it names.
type yamlFile struct {
	path string
	text *source.Text
	root *yaml.Node
}

// readMkDocsConfig reads a config with all that it inherits. The files come child first.
func (s *Site) readMkDocsConfig() (settings, []yamlFile) {
	var chain []yamlFile
	var values settings
	for file := s.Config; ; {
		own, parsed := s.readYAML(file)
		chain, values = append(chain, parsed), own.merged(values)
		parent := own.text("INHERIT")
		if parent == "" {
			return values, chain
		}
		file = path.Join(path.Dir(file), parent)
		if slices.ContainsFunc(chain, func(f yamlFile) bool { return f.path == file }) {
			s.unreadable(parsed.locate(child(parsed.root, "INHERIT")), "`INHERIT` leads back to `%s`; break the circle", file)
			return values, chain
		}
		if !s.files.isFile(file) {
			s.doubt = "the site's config inherits from a file that is not there"
			s.unknown("`" + s.Config + "` inherits from `" + file + "`, which is not there; generate it first")
			return values, chain
		}
	}
}

var yamlErrorLine = lazy.Regexp(`^yaml: (?:line (\d+): )?`)

// readYAML reads a file of settings. What it cannot read is a problem of the site.
func (s *Site) readYAML(file string) (settings, yamlFile) {
	content, err := s.files.read(file)
	parsed := yamlFile{path: file, text: source.File(s.files.abs(file), content)}
	var document yaml.Node
	if err == nil {
		err = yaml.Unmarshal([]byte(content), &document)
	}
	if err != nil {
		line, cause := 1, err.Error()
		if match := yamlErrorLine().FindStringSubmatch(cause); match != nil {
			line, _ = strconv.Atoi(match[1])
			cause = cause[len(match[0]):]
		}
		s.unreadable(parsed.text.LocateLine(line), unreadableConfig, cause)
		return nil, parsed
	}
	if len(document.Content) == 0 {
		return nil, parsed
	}
	parsed.root = document.Content[0]
	values := asSettings(yamlReader{}.value(parsed.root))
	if values == nil {
		s.unreadable(parsed.locate(parsed.root), "the site's config must be `key: value` pairs")
	}
	return values, parsed
}

// span is where a scalar's value stands in the file.
func (f yamlFile) span(node *yaml.Node) diag.Span {
	if node == nil {
		return diag.Span{}
	}
	start := f.text.LineStart(node.Line)
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(f.text.Value[start:])
		start += size
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		start++
	}
	return diag.Span{Start: min(start, len(f.text.Value)), End: min(start+len(node.Value), len(f.text.Value))}
}

func (f yamlFile) locate(node *yaml.Node) diag.Location {
	span := f.span(node)
	return f.text.Locate(span.Start, span.End)
}

// child returns the value of a key in a mapping, or in a list of mappings; nil if there is none.
func child(node *yaml.Node, key string) *yaml.Node {
	if node == nil {
		return nil
	}
	var found *yaml.Node
	for i, item := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && item.Value == key {
			found = node.Content[i+1]
		} else if node.Kind == yaml.SequenceNode && found == nil {
			found = child(item, key)
		}
	}
	return found
}

// definition returns the node that sets a key, from the first file of a config that does.
func definition(chain []yamlFile, keys ...string) (yamlFile, *yaml.Node) {
	for _, file := range chain {
		node := file.root
		for _, key := range keys {
			node = child(node, key)
		}
		if node != nil {
			return file, node
		}
	}
	return chain[0], nil
}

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
		return markdown.PythonObject{Name: name, Keywords: asSettings(r.untagged(node)).section("kwds")}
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
		if names = node.Content; len(names) > 1 {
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
	for _, item := range (settings{"<<": merged}).list("<<") {
		for key, value := range asSettings(item) {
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

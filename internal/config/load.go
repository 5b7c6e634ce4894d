package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"

	"nbcheck/internal/disk"

	"gopkg.in/yaml.v3"
)

// Find returns the settings of the project at root, which need not have a config file.
func Find(root string) (*Config, error) {
	if path := filepath.Join(root, FileName); disk.Exists(path) {
		return Load(path, root)
	}
	if path := filepath.Join(root, "nbcheck.yml"); disk.Exists(path) {
		return nil, fmt.Errorf("%s is not read: rename it to %s", path, FileName)
	}
	return &Config{Root: root}, nil
}

// Load reads the config file at path, for the project at root.
func Load(path, root string) (*Config, error) {
	data, err := disk.ReadSettings(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the config file %s does not exist", path)
	} else if err != nil {
		return nil, err
	}
	return Parse(data, path, root)
}

// Parse reads the content of the config file at path.
func Parse(data []byte, path, root string) (*Config, error) {
	cfg := &Config{Root: root, Path: path}
	if err := decode(data, cfg); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := cfg.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cfg, nil
}

// DecodeDocument reads a document's own settings, given as YAML or JSON.
func DecodeDocument(data []byte) (Document, error) {
	var settings Document
	err := decode(data, &settings)
	if located, found := errors.AsType[*lineError](err); found {
		err = errors.New(located.message) // its line is not the file's
	}
	return settings, err
}

func decode(data []byte, into any) error {
	var tree, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := cmp.Or(decoder.Decode(&tree), decoder.Decode(&second)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if len(second.Content) > 0 && second.Content[0].Tag != "!!null" {
		return errorAt(&second, "the settings after this `---` would not be read; remove that line")
	}
	if len(tree.Content) == 0 {
		return nil
	}
	if err := schemaOf(reflect.TypeOf(into), nil).check(tree.Content[0], ""); err != nil {
		return err
	}
	return tree.Decode(into)
}

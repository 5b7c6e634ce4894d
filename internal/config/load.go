package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"gopkg.in/yaml.v3"
)

// Find returns the settings of the project that holds the folder: that of the nearest
// nbcheck.yaml upward, else the git root, else the folder itself.
func Find(folder string) (*Config, error) {
	if root, ok := upward(folder, FileName); ok {
		return Load(filepath.Join(root, FileName), root)
	}
	root := Root(folder)
	if _, err := os.Stat(filepath.Join(root, "nbcheck.yml")); err == nil {
		return nil, fmt.Errorf("%s is not read: rename it to %s", filepath.Join(root, "nbcheck.yml"), FileName)
	}
	return &Config{Root: root}, nil
}

// Root returns the root of the project that holds the folder.
func Root(folder string) string {
	for _, sign := range []string{FileName, ".git"} {
		if root, ok := upward(folder, sign); ok {
			return root
		}
	}
	return folder
}

// upward finds the nearest folder, from this one up, that has an entry of the given name.
func upward(folder, name string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return folder, true
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return "", false
		}
		folder = parent
	}
}

// Load reads the config file at path, for the project at root.
func Load(path, root string) (*Config, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the config file %s does not exist", path)
	} else if err != nil {
		return nil, err
	}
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
	if misfit := (*misfitError)(nil); errors.As(err, &misfit) {
		err = errors.New(misfit.message) // its line is not the file's
	}
	return settings, err
}

func decode(data []byte, into any) error {
	var tree yaml.Node
	if err := yaml.Unmarshal(data, &tree); err != nil {
		return err
	}
	if len(tree.Content) == 0 {
		return nil
	}
	if err := fit(tree.Content[0], reflect.TypeOf(into), key{}); err != nil {
		return err
	}
	return tree.Decode(into)
}

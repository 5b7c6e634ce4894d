package config

import (
	"encoding/json"

	"gopkg.in/yaml.v3"
)

// ForRunning returns the settings that can change what any document's code does. It names those
// that cannot, so that a new one counts until it is known not to.
func (c Config) ForRunning() Config {
	c.Root, c.Path, c.Exclude, c.Globals, c.Rules, c.Documents = "", "", nil, nil, nil, nil
	c.Site, c.Translations, c.Snapshot = Site{}, Translations{}, Snapshot{}
	return c
}

// MarshalJSON gives a parameter's value without its place in a file, for digests.
func (p Parameter) MarshalJSON() ([]byte, error) {
	value, err := yaml.Marshal(p.Value)
	if err != nil {
		return nil, err
	}
	return json.Marshal([]string{p.Name, string(value)})
}

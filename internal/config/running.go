package config

// ForRunning returns the settings that can change what any document's code does. It names those
// that cannot, so that a new one counts until it is known not to.
func (c Config) ForRunning() Config {
	c.Root, c.Path, c.Exclude, c.Globals, c.Rules, c.Documents = "", "", nil, nil, nil, nil
	c.Site, c.Translations, c.Snapshot = Site{}, Translations{}, Snapshot{}
	return c
}

package project

// RunsDocstrings reports whether the config, or pytest's, asks for the examples of a Python file.
func (p *Project) RunsDocstrings(path string) bool {
	settings := p.pytest.For(path)
	return p.Config.Reading.Docstrings && !settings.Ignores(path) || settings.CollectsModule(path)
}

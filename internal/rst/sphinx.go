package rst

import (
	"slices"

	"nbcheck/internal/pyvalue"
)

// Sphinx is a Sphinx project, as far as its conf.py tells without being run. It is shared by the
// project's pages, and read only.
type Sphinx struct {
	Root     string // the source folder; absolute
	Conf     string // the absolute path of conf.py
	Settings pyvalue.Settings
}

// Setting returns a value of conf.py. Outside a project, every setting has its default.
func (s *Sphinx) Setting(name string) pyvalue.Value {
	if s == nil {
		return pyvalue.Value{}
	}
	return s.Settings.Get(name)
}

// Uses reports whether conf.py names one of some extensions, even if only under a condition.
func (s *Sphinx) Uses(extensions ...string) bool {
	named, _ := s.Setting("extensions").Strings()
	return slices.ContainsFunc(named, func(name string) bool { return slices.Contains(extensions, name) })
}

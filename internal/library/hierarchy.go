package library

import (
	"cmp"
	"slices"
	"strings"
)

// hierarchy is a class with its bases.
type hierarchy struct {
	// order is that in which Python looks for a member: each a *classDef, an external, or an
	// unknownBase. It leaves out object.
	order   []value
	classes []*classDef

	unchecked   string // why the class may have other members
	rebuilt     string // why it may be made otherwise than its methods say
	redefined   bool   // one of the project's decorators may replace its methods
	dataclasses map[*classDef]application
}

// unknownBase is a base class that cannot be read. Each is taken to be another.
type unknownBase struct{ written *reference }

const (
	enumMembers      = "name value _name_ _value_ _sort_order_ _missing_ _generate_next_value_ _member_map_ _member_names_ _value2member_map_"
	exceptionMembers = "args add_note with_traceback"
	intMembers       = "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer numerator real to_bytes"
	strMembers       = `capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha
		isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip
		maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines
		startswith strip swapcase title translate upper zfill`
)

// knownBases has the members of the standard library's common bases. Those with none take no part in
// making an instance.
var knownBases = map[external]string{
	"abc.ABC": "", "typing.Generic": "", "typing.Protocol": "",
	"typing.NamedTuple": "count index _asdict _field_defaults _fields _make _replace",
	"enum.Enum":         enumMembers,
	"enum.Flag":         enumMembers,
	"enum.IntEnum":      enumMembers + " " + intMembers,
	"enum.IntFlag":      enumMembers + " " + intMembers,
	"enum.StrEnum":      enumMembers + " " + strMembers,
	"int":               intMembers,
	"str":               strMembers,
	"dict":              "clear copy fromkeys get items keys pop popitem setdefault update values",
	"list":              "append clear copy count extend index insert pop remove reverse sort",
	"Exception":         exceptionMembers, "RuntimeError": exceptionMembers, "TypeError": exceptionMembers, "ValueError": exceptionMembers,
}

func (s *search) hierarchy(def *classDef) *hierarchy {
	if known := s.hierarchies[def]; known != nil {
		return known
	}
	s.hierarchies[def] = &hierarchy{order: []value{unknownBase{}}, unchecked: uncheckedBase} // for a class among its own bases
	h := &hierarchy{dataclasses: map[*classDef]application{}}
	var lines [][]value
	var bases []value
	for _, written := range def.bases {
		line := s.lineOf(def, written)
		if len(line) > 0 {
			lines, bases = append(lines, line), append(bases, line[0])
		}
	}
	h.order = append([]value{def}, linearize(append(lines, bases))...)
	for _, base := range h.order {
		switch base := base.(type) {
		case *classDef:
			h.add(s, base)
		case unknownBase:
			h.unchecked = cmp.Or(h.unchecked, uncheckedBase)
		}
	}
	h.unchecked = cmp.Or(h.unchecked, h.rebuilt)
	s.hierarchies[def] = h
	return h
}

// lineOf returns a base class with its own bases.
func (s *search) lineOf(def *classDef, written *reference) []value {
	switch base := s.resolve(def.owner, written).(type) {
	case *classDef:
		return s.hierarchy(base).order
	case external:
		if base == "object" {
			return nil
		}
		if _, known := knownBases[base]; known {
			return []value{base}
		}
	}
	return []value{unknownBase{written}}
}

// linearize merges lines of classes by Python's C3 rule. Where Python would refuse them, or has rules
// of its own as for Generic, it takes the first.
func linearize(lines [][]value) []value {
	var order []value
	for {
		lines = slices.DeleteFunc(lines, func(line []value) bool { return len(line) == 0 })
		if len(lines) == 0 {
			return order
		}
		free := slices.IndexFunc(lines, func(line []value) bool {
			return !slices.ContainsFunc(lines, func(other []value) bool { return slices.Contains(other[1:], line[0]) })
		})
		next := lines[max(free, 0)][0]
		order = append(order, next)
		for i, line := range lines {
			lines[i] = slices.DeleteFunc(slices.Clone(line), func(class value) bool { return class == next })
		}
	}
}

// add takes note of what may change one of the classes.
func (h *hierarchy) add(s *search, def *classDef) {
	h.classes = append(h.classes, def)
	switch {
	case def.names["__getattr__"] != nil || def.names["__getattribute__"] != nil:
		h.unchecked = uncheckedGetattr
	case def.open || def.fillsSubclasses:
		h.unchecked = cmp.Or(h.unchecked, uncheckedDynamicClass)
	}
	for _, metaclass := range def.metaclass {
		if s.resolve(def.owner, metaclass) != external("abc.ABCMeta") {
			h.rebuilt = uncheckedMetaclass
		}
	}
	for _, applied := range def.decorators {
		decorator := s.resolve(def.owner, applied.target)
		name, _ := decorator.(external)
		if name == "dataclasses.dataclass" {
			h.dataclasses[def] = applied
		} else if same := s.givesBack(decorator, applied); !slices.Contains(harmless, name) && (same == nil || same.touchesFirst) {
			h.rebuilt = uncheckedDecorator
			h.redefined = h.redefined || decorator != nil && name == ""
		}
	}
}

// find returns the value of a member of the class or its instances.
func (h *hierarchy) find(s *search, name string) value {
	if slices.ContainsFunc(h.classes, func(def *classDef) bool { return def.attributes[name] }) {
		return nil
	}
	hidden := false // by a base that comes first
	for _, base := range h.order {
		switch base := base.(type) {
		case *classDef:
			if bound := base.names[name]; bound != nil && bound.sure && !hidden {
				return s.bound(base.owner, bound)
			} else if bound != nil {
				return nil
			}
		case external:
			if slices.Contains(strings.Fields(knownBases[base]), name) {
				return nil
			}
		default:
			hidden = true
		}
	}
	return absent{}
}

package library

import (
	"cmp"
	"slices"
	"strings"
)

const uncheckedFields = "its fields are computed"

// generatedInitializer works out the signature of a dataclass or a named tuple from its fields.
func (s *search) generatedInitializer(def *classDef) Call {
	h := s.hierarchy(def)
	var parameters []Parameter
	left := map[string]bool{} // out of the signature
	for _, class := range slices.Backward(h.classes) {
		options, isDataclass := h.dataclasses[class]
		if !isDataclass && class != def {
			continue
		}
		keywordOnly, known := options.flag("kw_only", false)
		if _, plain := options.flag("init", true); !known || !plain {
			return Call{Unchecked: uncheckedFields}
		}
		for _, declared := range class.fields {
			if strings.HasSuffix(declared.annotation, "KW_ONLY") {
				keywordOnly = true
				continue
			}
			parameter, taken, known := s.parameter(class, declared, keywordOnly)
			if !known {
				return Call{Unchecked: uncheckedFields}
			}
			left[declared.name] = !taken
			if i := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Name == declared.name }); i >= 0 {
				parameters[i] = parameter
			} else {
				parameters = append(parameters, parameter)
			}
		}
	}
	parameters = slices.DeleteFunc(parameters, func(p Parameter) bool { return left[p.Name] })
	slices.SortStableFunc(parameters, func(a, b Parameter) int { return cmp.Compare(a.Passing, b.Passing) })
	return Call{Signatures: []Signature{{Info: def.info, Parameters: parameters}}}
}

// parameter returns a field as __init__ takes it, whether it does, and whether those can be told.
func (s *search) parameter(class *classDef, declared field, keywordOnly bool) (parameter Parameter, taken, known bool) {
	parameter = Parameter{Name: declared.name, Passing: PositionalOrKeyword, Default: declared.value}
	generic, _, _ := strings.Cut(declared.annotation, "[")
	taken, known = !strings.HasSuffix(strings.TrimRight(generic, `"'`), "ClassVar"), declared.sure
	switch maker := s.resolve(class.owner, declared.call.target); {
	case declared.value == "":
		// A value that the class has by other means is the default.
		if slices.ContainsFunc(s.hierarchy(class).classes, func(def *classDef) bool { return def.names[declared.name] != nil }) {
			parameter.Default = "..."
		}
	case !declared.call.called || !taken:
	case maker == external("dataclasses.field"):
		var knownTaken, knownPassing bool
		taken, knownTaken = declared.call.flag("init", true)
		keywordOnly, knownPassing = declared.call.flag("kw_only", keywordOnly)
		known = known && knownTaken && knownPassing
		parameter.Default = declared.call.keywords["default"]
		if declared.call.keywords["default_factory"] != "" {
			parameter.Default = "..."
		}
	default:
		switch maker.(type) {
		case *classDef, external:
		default: // it may return a field with any options
			known = false
		}
	}
	if keywordOnly {
		parameter.Passing = KeywordOnly
	}
	return parameter, taken, known
}

// flag returns a keyword's truth, and whether that can be told.
func (a application) flag(keyword string, otherwise bool) (truth, known bool) {
	_, hidden := a.keywords[unpacked]
	switch a.keywords[keyword] {
	case "":
		return otherwise, !hidden
	case "True":
		return true, true
	case "False":
		return false, true
	}
	return false, false
}

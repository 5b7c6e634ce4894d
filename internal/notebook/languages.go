package notebook

import (
	"cmp"
	"slices"
	"strings"
)

// This file is the table of languages. One that has no row, such as a rare kernel's, has no checker
// and no engine, so its blocks are counted as unchecked and reported as unverified.

// Language is what a block is written in. Another kernel's cells carry that kernel's language.
type Language string

// The languages that code refers to.
const (
	Python  Language = "python"
	PyCon   Language = "pycon"
	Go      Language = "go"
	Shell   Language = "shell"
	Console Language = "console"
	R       Language = "r"
	Julia   Language = "julia"
	Rust    Language = "rust"
	SQL     Language = "sql"
	JSON    Language = "json"
	YAML    Language = "yaml"
	TOML    Language = "toml"
)

// Engine names what runs a block. The zero value is none.
type Engine string

// The engines.
const (
	JupyterEngine Engine = "jupyter"
	MarimoEngine  Engine = "marimo"
	PythonEngine  Engine = "python"
	GoEngine      Engine = "go"
	ShellEngine   Engine = "shell"
	RunnerEngine  Engine = "runner"
)

// Checker names the static check that reads a block. The zero value is none.
type Checker string

// The checkers.
const (
	PythonChecker Checker = "python"
	GoChecker     Checker = "go"
	DataChecker   Checker = "data"
)

// languageRow is all that nbcheck knows of a language.
type languageRow struct {
	language Language
	fences   []string // the names that make a fence a block, unless config gives another list
	literals string   // the byte that starts a comment, and then the quotes
	checker  Checker
	engine   Engine   // for a fence; a notebook's format may have its own
	inputOf  Language // for a transcript, the language that follows its prompts

	hasKernel bool     // its cells run on Jupyter, whatever their page's own kernel is
	aliases   []string // its other names, for `runners`
	suffix    string   // of its files, if that is not its name
}

// A quote in a transcript's output opens nothing, so a transcript's row has none.
var languages = []languageRow{
	{language: Python, fences: []string{"python", "python3", "py", "py3", "ipython", "ipython3"}, literals: `#"'`, checker: PythonChecker, engine: PythonEngine, hasKernel: true},
	{language: PyCon, fences: []string{"pycon", "pycon3", "python-console", "python-repl", "doctest"}, literals: "#", checker: PythonChecker, engine: PythonEngine, inputOf: Python},
	{language: Go, fences: []string{"go", "golang"}, literals: "/\"'`", checker: GoChecker, engine: GoEngine},
	{language: Shell, fences: []string{"sh", "bash", "shell"}, literals: `#"'`, engine: ShellEngine},
	{language: Console, fences: []string{"console", "shell-session", "sh-session", "shellsession"}, literals: "#", engine: ShellEngine, inputOf: Shell},

	{language: JSON, fences: []string{"json", "jsonc"}, literals: `/"`, checker: DataChecker},
	{language: YAML, fences: []string{"yaml", "yml"}, literals: `#"'`, checker: DataChecker},
	{language: TOML, fences: []string{"toml"}, literals: `#"'`, checker: DataChecker},

	{language: R, aliases: []string{"rscript"}, literals: `#"'`, hasKernel: true, suffix: ".R"},
	{language: Julia, aliases: []string{"jl"}, literals: `#"`, hasKernel: true, suffix: ".jl"},
	{language: SQL, literals: `-"'`},
	{language: "c", literals: `/"`},
	{language: "c++", aliases: []string{"cpp", "cxx", "cc"}, literals: `/"`, suffix: ".cpp"},
	{language: "c#", aliases: []string{"cs", "csharp"}, literals: `/"`, suffix: ".cs"},
	{language: "dart", literals: `/"'`},
	{language: "elixir", aliases: []string{"ex", "exs"}, literals: `#"`, suffix: ".exs"},
	{language: "haskell", aliases: []string{"hs"}, literals: `-"`, suffix: ".hs"},
	{language: "java", literals: `/"`},
	{language: "javascript", aliases: []string{"js", "mjs", "cjs", "node", "nodejs"}, literals: "/\"'`", suffix: ".js"},
	{language: "jsx", literals: `/"`},
	{language: "kotlin", aliases: []string{"kt", "kts"}, literals: `/"`, suffix: ".kt"},
	{language: "lua", literals: `-"'`},
	{language: "perl", aliases: []string{"pl"}, literals: `#"'`, suffix: ".pl"},
	{language: "php", literals: `/"'`},
	{language: "powershell", aliases: []string{"pwsh", "ps1"}, literals: `#"'`, suffix: ".ps1"},
	{language: "ruby", aliases: []string{"rb"}, literals: `#"'`, suffix: ".rb"},
	{language: Rust, aliases: []string{"rs"}, literals: `/"`, suffix: ".rs"},
	{language: "scala", literals: `/"`},
	{language: "swift", literals: `/"`},
	{language: "tsx", literals: `/"`},
	{language: "typescript", aliases: []string{"ts", "mts", "cts"}, literals: "/\"'`", suffix: ".ts"},
	{language: "zig", literals: `/"`},
}

// unlisted serves a language without a row. Most kernels' languages start a comment with `#`.
var unlisted = languageRow{literals: `#"'`}

func (l Language) row() *languageRow {
	for i := range languages {
		if languages[i].language == l {
			return &languages[i]
		}
	}
	return &unlisted
}

// Checker returns the static check that reads the language.
func (l Language) Checker() Checker { return l.row().checker }

// IsTranscript reports whether the language is prompts, each with its input and its output.
func (l Language) IsTranscript() bool { return l.row().inputOf != "" }

// Input returns the language of a transcript's input, and any other language itself. Blocks share
// a namespace only if they agree in it.
func (l Language) Input() Language { return cmp.Or(l.row().inputOf, l) }

// EngineOf returns what would run one of the document's blocks, if anything would.
func (d *Document) EngineOf(block *Block) Engine {
	if d.Format.Engine == "" && block.IPython {
		return JupyterEngine
	}
	if _, hasRunner := d.Runners[block.Language]; hasRunner && d.Format.Engine == "" {
		return RunnerEngine
	}
	return cmp.Or(d.Format.Engine, block.Language.row().engine)
}

// FenceLanguages lists the languages whose fence names config can set.
func FenceLanguages() []string {
	var names []string
	for _, row := range languages {
		if row.fences != nil {
			names = append(names, string(row.language))
		}
	}
	return names
}

// languageNamed returns the language that a fence's name stands for, or "" if it is not code.
func (r *reader) languageNamed(name string) Language {
	if len(r.Runners) > 0 && r.Runners[languageAliased(name)].Command != "" {
		return languageAliased(name)
	}
	if language := r.anyLanguageNamed(name); language.Checker() != DataChecker {
		return language
	}
	return ""
}

// anyLanguageNamed also knows the languages of data.
func (r *reader) anyLanguageNamed(name string) Language {
	byDefault := Language("")
	for i := range languages {
		row := &languages[i]
		names, configured := r.options.Languages[string(row.language)]
		if slices.ContainsFunc(names, func(listed string) bool { return strings.EqualFold(listed, name) }) {
			return row.language
		}
		if !configured && slices.Contains(row.fences, name) {
			byDefault = row.language
		}
	}
	return byDefault
}

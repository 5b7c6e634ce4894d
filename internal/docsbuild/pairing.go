package docsbuild

import (
	"path"
	"strings"
)

// This file reads jupytext's `formats`, such as "notebooks///ipynb,scripts///py:percent", which says
// under what names one notebook is kept. Its paths have forward slashes.

// pairFormat is one of those: root//folder/prefix/suffix.extension:name.
type pairFormat struct{ root, folder, prefix, ending string }

var formatEndings = map[string]string{
	"notebook": ".ipynb", "rmarkdown": ".Rmd", "quarto": ".qmd", "marimo": ".py", "markdown": ".md", "myst": ".md", "pandoc": ".md",
	"script": ".py", "auto": ".py", "percent": ".py", "light": ".py", "hydrogen": ".py", "nomarker": ".py",
}

func parsePairFormat(text string) (f pairFormat) {
	if at := strings.LastIndexByte(text, '/'); at > 0 {
		f.prefix, text = text[:at], text[at+1:]
	}
	if at := strings.LastIndex(f.prefix, "//"); at >= 0 {
		f.root, f.prefix = f.prefix[:at], f.prefix[at+len("//"):]
	}
	f.folder, f.prefix = path.Split(f.prefix)
	f.ending, _, _ = strings.Cut(text, ":")
	if known := formatEndings[strings.ToLower(f.ending)]; known != "" {
		f.ending = known
	} else if !strings.Contains(f.ending, ".") {
		f.ending = "." + f.ending
	}
	return f
}

// pairBase is what the names of one notebook have in common.
type pairBase struct{ aboveRoot, folder, name string }

// base takes a format's parts off a file's name, if it has them.
func (f pairFormat) base(file string) (b pairBase, fits bool) {
	folder, name := path.Split("/" + file)
	name, hasEnding := strings.CutSuffix(name, f.ending)
	name, hasPrefix := strings.CutPrefix(name, f.prefix)
	// A folder such as "../scripts/" stands for a sibling, whose own name the other formats give.
	ups := strings.Count(f.folder, "../")
	folder, inFolder := strings.CutSuffix(folder, "/"+strings.ReplaceAll(f.folder, "../", ""))
	folder += "/" + strings.Repeat("_/", ups)
	b, fits = pairBase{folder: folder, name: name}, hasEnding && hasPrefix && inFolder
	if f.root == "" {
		return b, fits
	}
	at := strings.LastIndex(folder, "/"+f.root+"/")
	if at < 0 {
		return b, false
	}
	b.aboveRoot, b.folder = folder[:at], folder[at+len(f.root)+1:]
	return b, fits
}

// Twins returns the other names of a file, from the folder of jupytext's config. Of several groups of
// formats, between semicolons, the first that fits counts.
func Twins(file, formats string) (twins []string) {
	for group := range strings.SplitSeq(formats, ";") {
		var all []pairFormat
		var base pairBase
		fitted := -1 // the length of the format that fits best: "_py.py" does better than ".py"
		for text := range strings.SplitSeq(group, ",") {
			format := parsePairFormat(strings.TrimSpace(text))
			all = append(all, format)
			if b, fits := format.base(file); fits && len(format.ending) > fitted {
				base, fitted = b, len(format.ending)
			}
		}
		if fitted < 0 {
			continue
		}
		for _, f := range all {
			twin := path.Join(".", base.aboveRoot, f.root, base.folder, f.folder, f.prefix+base.name+f.ending)
			if twin != file {
				twins = append(twins, twin)
			}
		}
		break
	}
	return twins
}

package notebook

import (
	"cmp"
	"strings"
)

// kernelLanguage tells a notebook's language from its kernel's name, the language that the kernelspec
// states, and the one that the editor recorded.
func kernelLanguage(kernel, stated, recorded string) Language {
	recorded = strings.ToLower(recorded)
	switch recorded {
	case "r", "scala", "sql", "csharp": // Spark platforms run these under a kernelspec that says Python
		return Language(recorded)
	case "plaintext": // VS Code, before a kernel is chosen
		recorded = ""
	}
	name := cmp.Or(strings.ToLower(stated), recorded, languageOfKernel(strings.ToLower(kernel)))
	if strings.HasPrefix(strings.TrimPrefix(name, "i"), "python") || name == "pyspark" {
		return Python
	}
	return Language(name)
}

// languageOfKernel knows the common kernels' names. Any other is taken for a Python environment's.
func languageOfKernel(kernel string) string {
	family, _, _ := strings.Cut(kernel, "-")
	switch family {
	case "ir", "xr":
		return "r"
	case "gophernotes", "gonb":
		return "go"
	case "julia", "bash", "rust", "scala", "java", "javascript", "deno", "octave", "matlab", "ruby", "sagemath":
		return family
	}
	return string(Python)
}

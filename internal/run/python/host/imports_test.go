package host

import (
	"fmt"
	"strings"
	"testing"
)

func TestLeadingImports(t *testing.T) {
	for code, want := range map[string]string{
		"import numpy as np, os\nx = 1\nimport pandas":             "[numpy] [os]",
		"'''Doc.'''\n# comment\nimport os|import pandas; import a": "[numpy pandas] [os]",
		"from matplotlib import pyplot as plt, Figure":             "[numpy matplotlib matplotlib.pyplot] []",
		"%matplotlib inline\nfrom scipy.stats import norm":         "[numpy matplotlib matplotlib.pyplot scipy scipy.stats] []",
		"from numpy import *":                                      "[numpy] []",
		"%matplotlib widget\nimport numpy":                         "[] []",
		"%env OMP_NUM_THREADS=1|import numpy":                      "[] []",
		"import settings\nimport numpy":                            "[] []",
		"from . import numpy":                                      "[] []",
		"import ipywidgets, numpy":                                 "[] []",
		"import numpy\nx +":                                        "[] []",
		"if True:\n    import numpy":                               "[] []",
		"%%capture\nimport numpy":                                  "[] []",
	} {
		imports, passedOver := leadingImports(strings.Split(code, "|"), []string{"os"})
		if got := fmt.Sprint(imports, passedOver); got != want {
			t.Errorf("%q: got %s, want %s", code, got, want)
		}
	}
}

func TestSharedPrefixes(t *testing.T) {
	for lists, want := range map[string]string{
		"a b c|a b c":             "[[a b c]]",
		"a b|a c|d":               "[[a]]",
		"a|a b c|a b c|a b d":     "[[a] [a b]]",
		"a|a|a|b|b|c|c|c|c|d e f": "[[a] [c]]",
	} {
		var split [][]string
		for list := range strings.SplitSeq(lists, "|") {
			split = append(split, strings.Fields(list))
		}
		if got := fmt.Sprint(sharedPrefixes(split, 2)); got != want {
			t.Errorf("%s: got %s, want %s", lists, got, want)
		}
	}
}

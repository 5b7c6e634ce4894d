package names

import (
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/diag"
	"nbcheck/internal/python"
)

// maxSuggestions bounds a document's searches for a near name, each of which reads all its names.
const maxSuggestions = 50

// hint returns the next step for an unbound name, to append to the message.
func (d *document) hint(at occurrence, bound func() []string) string {
	if statement, ok := usualImports()[at.name]; ok {
		return "; add `" + statement + "`"
	}
	switch {
	case at.detail != "":
		return "; " + at.detail
	case at.name == "display" || at.name == "get_ipython":
		return "; only a kernel provides it, so import it from IPython"
	case at.name == "__file__":
		return "; a notebook has no file name, so use `pathlib.Path.cwd()`"
	case isPlatformName(at.name):
		return "; if the platform provides it, list it under `globals` in nbcheck.yaml"
	}
	if likely := d.likelyName(at, bound); likely != "" {
		return "; did you mean `" + likely + "`?"
	}
	return "; define or import it"
}

// likelyName returns the name that an unbound one is a slip for, if any.
func (d *document) likelyName(at occurrence, bound func() []string) string {
	if len(d.reported) > maxSuggestions {
		return ""
	}
	candidates := append(bound(), localsAt(at)...)
	// There are so many builtins that one is next to most short words, and few have attributes.
	if len(at.name) > 4 && !strings.HasPrefix(at.Code.Value[at.end:], ".") {
		candidates = slices.AppendSeq(candidates, strings.FieldsSeq(builtinNames))
	}
	likely, _ := diag.LikelyName(at.name, slices.Values(candidates))
	if likely+"s" == at.name && (isBuiltin(likely) || strings.Contains(at.Code.Value, likely+" in ")) { // inputs; for row in rows
		return ""
	}
	return likely
}

// isPlatformName lists the names that hosted notebooks and workflow tools are known to provide.
var isPlatformName = wordSet("dbutils displayHTML glueContext mssparkutils notebookutils sc snakemake spark sqlContext")

// localsAt returns the variables of the functions and comprehensions around an occurrence.
func localsAt(at occurrence) []string {
	if !at.is(deferred | conditional) {
		return nil
	}
	module, err := python.Parse(at.Code.Value, python.IPython|python.Fragment)
	if err != nil {
		return nil
	}
	defer module.Release()
	var names []string
	for _, use := range module.Uses {
		if around := use.Scope.Node; use.Action == python.Bind && around.Start <= at.start && at.end <= around.End {
			names = append(names, use.Symbol.Name)
		}
	}
	return names
}

// usualImports gives the statement that most often binds a name.
var usualImports = sync.OnceValue(func() map[string]string {
	imports := map[string]string{}
	for alias, module := range UsualAliases() {
		imports[alias] = "import " + module + " as " + alias
	}
	for _, module := range strings.Fields(usualModules) {
		imports[module] = "import " + module
	}
	for line := range strings.Lines(usualMembers) {
		words := strings.Fields(line)
		for _, member := range words[1:] {
			imports[member] = "from " + words[0] + " import " + member
		}
	}
	return imports
})

const usualAliases = `alt=altair dd=dask.dataframe go=plotly.graph_objects gpd=geopandas hv=holoviews jnp=jax.numpy
	mo=marimo mpl=matplotlib nn=torch.nn np=numpy npt=numpy.typing nx=networkx pa=pyarrow pd=pandas pl=polars
	plt=matplotlib.pyplot pn=panel px=plotly.express sm=statsmodels.api smf=statsmodels.formula.api sns=seaborn
	st=streamlit tf=tensorflow tk=tkinter widgets=ipywidgets xgb=xgboost xr=xarray`

const usualModules = `argparse asyncio base64 click collections contextlib csv cv2 dataclasses datetime duckdb functools glob
	hashlib heapq httpx inspect io itertools jax json logging marimo math matplotlib numpy operator os pandas pathlib
	pickle polars pyspark pytest random re requests scipy shutil sklearn sqlite3 statistics subprocess sympy sys tempfile textwrap
	threading time torch typing urllib uuid warnings yaml`

const usualMembers = `pathlib Path
	abc ABC abstractmethod
	collections Counter OrderedDict defaultdict deque namedtuple
	collections.abc Callable Iterable Iterator Mapping Sequence
	copy deepcopy
	contextlib asynccontextmanager contextmanager
	dataclasses asdict dataclass
	datetime date timedelta timezone
	decimal Decimal
	enum Enum
	fractions Fraction
	functools lru_cache partial reduce wraps
	heapq heappop heappush
	itertools chain combinations permutations
	math ceil cos floor pi sin sqrt
	pprint pprint
	pydantic BaseModel
	tqdm tqdm
	uuid UUID uuid4
	typing TYPE_CHECKING Annotated Any Dict Final Generic List Literal NamedTuple Optional Protocol Set Tuple TypeVar TypedDict Union
	IPython.display HTML Markdown`

// UsualAliases returns the well-known module that each of some aliases stands for.
func UsualAliases() map[string]string {
	modules := map[string]string{}
	for _, pair := range strings.Fields(usualAliases) {
		alias, module, _ := strings.Cut(pair, "=")
		modules[alias] = module
	}
	return modules
}

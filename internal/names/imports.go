package names

import (
	"cmp"
	"strings"
	"sync"
)

// Import is a statement that binds one name. The zero Import is none.
type Import struct{ From, Name, As string }

// Binds returns the name that it binds.
func (i Import) Binds() string {
	name, _, _ := strings.Cut(cmp.Or(i.As, i.Name), ".")
	return name
}

// Module returns the module that it imports, or imports from.
func (i Import) Module() string { return cmp.Or(i.From, i.Name) }

func (i Import) String() string {
	statement := "import " + i.Name
	if i.From != "" {
		statement = "from " + i.From + " " + statement
	}
	if i.As != "" {
		statement += " as " + i.As
	}
	return statement
}

// Pages says what all of a project's pages do with a name.
type Pages interface {
	ImportOf(name string) Import
	Assume(name, page string) bool // most of those around a page that use it do not import it
}

// importOf returns the import that a document would need for a name, if that is known.
func (d *document) importOf(at occurrence) Import {
	usual := UsualImport(at.name)
	if !d.Format.Fenced || isTakenForGranted(at.name) {
		return usual
	}
	shown := d.pages.ImportOf(at.name)
	if shown.From == "" && !strings.HasPrefix(at.Code.Value[at.end:], ".") { // an object that is named for its module
		return usual
	}
	return cmp.Or(shown, usual)
}

// UsualImport returns the import that most often binds a well-known name.
func UsualImport(name string) Import { return usualImports()[name] }

var usualImports = sync.OnceValue(func() map[string]Import {
	imports := map[string]Import{}
	for pair := range strings.FieldsSeq(usualAliases) {
		alias, module, _ := strings.Cut(pair, "=")
		imports[alias] = Import{Name: module, As: alias}
	}
	for module := range strings.FieldsSeq(usualModules) {
		imports[module] = Import{Name: module}
	}
	for line := range strings.Lines(usualMembers) {
		words := strings.Fields(line)
		for _, member := range words[1:] {
			imports[member] = Import{From: words[0], Name: member}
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

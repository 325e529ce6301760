"""Descriptions of the steps that are not torch parts. The code that runs them is in `sources/` and in `models/`."""

from sentemb_core.layers.description import ON_OFF, Description, Interval, Setting, SettingValues


def _without_settings(name: str, *formula: str) -> type[Description]:
    """Make the class that describes a step which has only a name and a formula."""
    return type(name, (Description,), {"name": name, "formula": formula})


# The sources of token vectors. A pretrained model's are its embeddings, before its first layer.
TableStep = _without_settings("table", r"x_i=E[w_i]")
FileStep = _without_settings("file", r"x_i=E[w_i]")
OneHotStep = _without_settings("one-hot", r"x_{iw}=[\,w_i=w\,]")
PretrainedStep = _without_settings("pretrained", r"x_i=\mathrm{norm}(E[t_i]+P[i])")

# The steps that a pretrained model may have after its pooling.
DenseStep = _without_settings("dense", r"s\leftarrow f(Ws+b)")
TruncateStep = _without_settings("truncate", r"s\leftarrow(s_1,\dots,s_k)")
OtherModelStep = _without_settings("model-step", r"s\leftarrow f(s)")

# The one step of a method whose vectors are made outside this package.
BlackBoxStep = _without_settings("black-box", r"s=f(\text{text})")

# The steps that stand in a pooling's place: a pretrained model's own pooling, matching words, and joining methods.
ModelPoolingStep = _without_settings("model", r"s=\mathrm{pool}(x_1,\dots,x_n)")
MaxSimStep = _without_settings(
    "maxsim", r"m(A,B)=\frac1{|A|}\sum_{a\in A}\max_{b\in B}\cos(a,b)", r"\tfrac12\big(m(A,B)+m(B,A)\big)"
)
ConcatenateStep = _without_settings(
    "concatenate", r"s=\Big[\frac{s_1}{\lVert s_1\rVert};\ \frac{s_2}{\lVert s_2\rVert};\ \dots\Big]"
)


class CountsStep(Description):
    """The pooling of one-hot vectors. Build starts it as TF-IDF."""

    name = "counts"
    binary = Setting(False, offered=ON_OFF)
    idf = Setting(False, offered=ON_OFF, build_default=True)
    unit_length = Setting(False, offered=ON_OFF, build_default=True)

    @classmethod
    def formula_for(cls, values: SettingValues) -> tuple[str, ...]:
        relation = r"\propto " if values["unit_length"] else "="
        count = r"[\,c_w>0\,]" if values["binary"] else "c_w"
        if values["idf"]:
            return rf"s_w{relation}{count}\,\mathrm{{idf}}(w)", r"\mathrm{idf}(w)=\ln\frac{N+1}{\mathrm{df}(w)+1}+1"
        return (f"s_w{relation}{count}",)


class Bm25Step(Description):
    """The other pooling of one-hot vectors. It starts with the settings that bm25s has by default."""

    name = "bm25"
    formula = (
        r"s_w=\frac{c_w\,\mathrm{idf}(w)}{c_w+k_1(1-b+b\,n/\bar n)}",
        r"\mathrm{idf}(w)=\ln\frac{N+1}{\mathrm{df}(w)+0.5}",
    )
    k1 = Setting(1.5, Interval(0, 100), offered=(0, 0.5, 0.9, 1.2, 1.5, 2, 3, 5, 10), symbol="k_1")
    b = Setting(0.75, Interval(0, 1), offered=(0, 0.25, 0.4, 0.5, 0.75, 0.9, 1), symbol="b")


class LsaStep(Description):
    """Latent semantic analysis, which is the only adjustment of counts. BM25 has none."""

    name = "lsa"
    formula = (r"D\approx P\,\Sigma\,Q^\top", r"s\leftarrow s\,Q")
    dimensions = Setting(100, range(1, 1001), offered=(1, 2, 3, 4, 5, 8, 10, 20, 50, 100, 200, 300))

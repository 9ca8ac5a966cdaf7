import gzip
import hashlib

import pandas as pd

from tests.conftest import Sandbox

SECRET = "hushhush"


def readable(file):
    if file.suffix == ".parquet":
        return repr(pd.read_parquet(file).to_dict("list")).encode() + file.read_bytes()
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def test_a_secret_reaches_neither_the_results_nor_the_site(tmp_path, serve, build_site):
    sandbox = Sandbox(tmp_path / f"{SECRET}-project")
    rows = [
        f"{'ab'[n % 2]},{n % 2 + n % 5 / 7},{SECRET}{n % 3},{SECRET} wrote note {n} today" for n in range(30)
    ]
    table = "\n".join(["label,size,ward,note", *rows]).encode()
    (tmp_path / "server" / SECRET).mkdir(parents=True)
    (tmp_path / "server" / SECRET / "t.csv").write_bytes(table)
    address = serve(tmp_path / "server").replace("//", f"//{SECRET}:{SECRET}@")
    for n in range(12):
        sandbox.write(
            f"{SECRET}-texts/{'ab'[n % 2]}/{SECRET}-{n}.txt", f"{SECRET} says {'ab'[n % 2] * 3} {n}"
        )
    sandbox.build(f"""
        # {SECRET}
        data:
          table:
            path: {sandbox.root.as_posix()}/experiments/{SECRET}.csv  # {SECRET}
            download:
              url: {address}/{SECRET}/t.csv?key={SECRET}
              sha256: "{hashlib.sha256(table).hexdigest()}"
          texts: {SECRET}-texts
        split: {{folds: 3}}
        publish: {{items: true}}
        features:
          usual: automatic
          failing: {{columns: [ward], steps: [StandardScaler], data: table}}
        models:
          tree:
            steps: [{{FunctionTransformer: {{inv_kw_args: {{w: /{SECRET}/w}}}}}}, DecisionTreeClassifier]
            sweep: {{max_depth: [1]}}
          unconverged:  # Its note would repeat these steps.
            - FunctionTransformer: {{inv_kw_args: {{api_key: {SECRET}}}}}
            - LogisticRegression: {{max_iter: 1}}
        report: [errors, table, tuning]
        """)
    site = build_site(sandbox.root)

    assert "converge" in (site / "results/x/index.html").read_text(encoding="utf-8")
    assert "StandardScaler: ValueError" in (site / "results/x/methods.html").read_text(encoding="utf-8")
    for folder in [sandbox.root / "experiments" / "results", sandbox.root / "docs", site]:
        files = [file for file in folder.rglob("*") if file.is_file()]
        assert files
        assert [file for file in files if SECRET in str(file.relative_to(folder))] == []
        assert [file for file in files if SECRET.encode() in readable(file).lower()] == []

"""From a plan to stored results: fit what is missing, and write."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reportgen.analysis.prose.words import kept_together, listing
from reportgen.commands.context import Context
from reportgen.fitting.estimators import current_versions, default_arguments, estimator_names
from reportgen.fitting.outputs import declared
from reportgen.plan.batches import Workload, cut
from reportgen.plan.extracts import extract_tables
from reportgen.plan.missing import Missing
from reportgen.plan.plan import AbsentDataError, Plan
from reportgen.results.cache import Cache, open_cache, split_key
from reportgen.results.migration import mended_steps
from reportgen.results.read import Results
from reportgen.results.records import CHOSEN, Manifest, Storage
from reportgen.results.write import write_results
from reportgen.spec.digests import definition, extract_keys, own_modules
from reportgen.spec.private import public
from reportgen.targets.registry import TARGETS
from reportgen.workers.local import Local
from reportgen.workers.pool import worker_count

RECORDED = {"seed", "data", "features", "models", "scores", "metrics"}  # the keys that decide the results


def evaluate(context: Context, plan: Plan, fits: Path, folder: Path) -> tuple[Results, int]:
    """The new results in `folder`, and how many fits were made for them."""
    experiment, is_forced = plan.experiment, context.force or _explain_new_rules(context, plan)
    versions = current_versions(experiment) if is_forced else _versions(context, plan, fits)
    with open_cache(fits, versions) as cache:
        missing = Missing(plan, None if is_forced else cache)
        workloads, small = missing.workloads(), missing.reported() | extract_tables(plan)
        for mistake in plan.mistakes:
            if isinstance(mistake, AbsentDataError) and experiment.sources[mistake.source].download:
                raise mistake
        if plan.mistakes:
            raise experiment.document.error(plan.mistakes)
        plan.checksums.confirm()
        for split, setting, fit in missing.ready:
            cache.put(split, [(setting, fit)])
        succeeded = _fit(context, missing, workloads, cache) if missing.batches else 0
        planned = [(task, each.keys) for each in plan.data.values() for task in each.tasks]
        own_type = TARGETS[plan.defaults.problem].dtype
        outputs = declared({"predicted"}.union(*(task.outputs for task, _ in planned)))
        storage: dict[str, Storage] = {name: output.storage or own_type for name, output in outputs.items()}
        write_results(
            folder,
            _manifest(plan, versions, bool(succeeded)),
            planned,
            storage | {CHOSEN: "json"},
            cache,
            small,
        )
        results = Results(folder)
        cache.mark_absorbed(results)
    return results, missing.fits


def _explain_new_rules(context: Context, plan: Plan) -> bool:
    """Says why results of an earlier release change, and returns whether none of their fits can be kept."""
    stored = plan.stored.data if plan.stored else {}
    data = [
        one.data for name, one in plan.data.items() if name in stored and stored[name].rules < one.data.rules
    ]
    for one in data:
        if reason := kept_together(one) or (one.subject and f"“{one.subject}” is no feature"):
            context.listener.say(f"{one.name} is fitted again, since a default has changed: {reason}.")
    if data and not plan.checksums.absent and (steps := mended_steps(plan.experiment)):
        context.listener.say(
            f"Everything is fitted again, since the handling of {listing(steps)} was mended."
        )
        return True
    return False


def _versions(context: Context, plan: Plan, fits: Path) -> dict[str, str]:
    """The versions that the results will name. The stored fits go into the cache of their own."""
    current = current_versions(plan.experiment)
    if plan.stored is None:
        return current
    then = plan.stored.manifest.versions
    changes = [f"{name} {then[name]} to {now}" for name, now in current.items() if then.get(name, now) != now]
    with open_cache(fits, then if changes else current) as cache:
        cache.absorb(plan.stored)
        if not changes:
            return current
        if not Missing(plan, cache).batches:
            return then
    context.listener.say(f"Everything is fitted again, since versions have changed: {', '.join(changes)}.")
    return current


def _fit(context: Context, missing: Missing, workloads: dict[str, Workload], cache: Cache) -> int:
    """Returns how many fits succeeded."""
    listener, experiment, total = context.listener, missing.experiment, missing.fits
    workers: Any = Local(worker_count(context.jobs))
    if context.scheduler:
        from reportgen.workers.cluster import Cluster

        workers = Cluster(context.scheduler, own_modules(experiment), current_versions(experiment))
    done, failures, causes = 0, Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    warned: set[str] = set()
    listener.progress(experiment.name, done, total)
    for batch, fits in workers.run(workloads, cut(missing.batches, workers.workers)):
        planned, made = missing.plan.data[batch.data], list(zip(batch.settings, fits, strict=True))
        task = planned.tasks[batch.task]
        cache.put(split_key(task, task.splits[batch.split]), ((planned.keys[s], fit) for s, fit in made))
        for setting, fit in made:
            for text in set(fit.warnings) - warned:
                listener.warn(f"{setting.model}: {text}")
                warned.add(text)
            if fit.failure:
                failures[setting.model, fit.failure] += 1
                causes.setdefault((setting.model, fit.failure), fit.message.strip()[:600])
        done += len(fits)
        listener.progress(experiment.name, done, total)
    for (model, failure), count in failures.items():
        listener.warn(f"{model} failed in {count:,} of its fits. {failure}: {causes[model, failure]}")
    return done - failures.total()


def _manifest(plan: Plan, versions: dict[str, str], has_new_fits: bool) -> Manifest:
    experiment, before = plan.experiment, plan.stored.manifest if plan.stored else None
    models = [model for source in experiment.sources for model in experiment.models_on(source).values()]
    steps = [step for chain in (*experiment.features.values(), *models) for step in chain.steps]
    if before and not has_new_fits and {step.name for step in steps} <= before.arguments.keys():
        created, arguments = before.created, before.arguments
    else:
        names = sorted({name for step in steps for name in estimator_names(step)})
        created, arguments = datetime.now(UTC).date().isoformat(), {n: default_arguments(n) for n in names}
    keys = experiment.model_copy(update={"data": experiment.sources}).model_dump(
        include=RECORDED, mode="json"
    )
    return Manifest(
        definition=definition(experiment),
        experiment=public(keys),
        defaults=plan.defaults,
        created=created,
        versions=versions,
        extracts=extract_keys(experiment, plan.inputs),
        inputs=plan.inputs,
        arguments=arguments,
        data=tuple(planned.data for planned in plan.data.values()),
    )

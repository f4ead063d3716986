"""cluster-facts: stores what a cluster says about itself in the package, so that renders need no network."""

from krm_setters.diagnostics import Failure, error
from krm_setters.engine.outcome import Outcome
from krm_setters.package.editing import edit_document, local_config, map_at
from krm_setters.package.lookups import CLUSTER_FACTS, bare_version
from krm_setters.package.record_editor import as_text
from krm_setters.package.snapshot import Snapshot
from krm_setters.places import Place, Source
from krm_setters.yaml.values import from_data

FACTS_FILE = f"{CLUSTER_FACTS}.yaml"


def store_facts(snapshot: Snapshot, version: str, apis: list[str]) -> Outcome:
    facts = {"kubernetesVersion": bare_version(version), "kubernetesAPIs": apis}
    data = {key: as_text(from_data(fact)) for key, fact in facts.items()}
    existing = snapshot.sources.get(FACTS_FILE)
    if existing:
        documents = [
            d
            for d in snapshot.documents(existing)
            if (d.resource.kind, d.resource.name) == ("ConfigMap", CLUSTER_FACTS)
        ]
        if not documents:
            raise Failure(error("name-in-use", f"this file is not the ConfigMap {CLUSTER_FACTS}", Place(existing, 0)))
        source = edit_document(documents[0], lambda document: map_at(document, ("data",)).update(data))
    else:
        source = Source(FACTS_FILE, local_config("v1", "ConfigMap", CLUSTER_FACTS, data=data))
    outcome = Outcome()
    outcome.edited = snapshot.with_sources([source]).changed_from(snapshot)
    return outcome

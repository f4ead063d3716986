"""cluster-facts: stores what a cluster says about itself in the package, so that renders need no network."""

from krm_setters.diagnostics import Failure, error
from krm_setters.operations.outcome import Outcome
from krm_setters.package.lookups import CLUSTER_FACTS, bare_version
from krm_setters.package.package import Package
from krm_setters.package.recording import edit_document, local_config, map_at
from krm_setters.package.sections import as_recorded
from krm_setters.places import Place, Source
from krm_setters.values.config import Config
from krm_setters.yaml.values import from_data

FACTS_FILE = f"{CLUSTER_FACTS}.yaml"


def store_facts(package: Package, version: str, apis: list[str]) -> Outcome:
    facts = {"kubernetesVersion": bare_version(version), "kubernetesAPIs": apis}
    data = {key: as_recorded(from_data(fact), Config()) for key, fact in facts.items()}
    existing = package.source(FACTS_FILE)
    if existing:
        documents = package.documents(existing, lambda found: (found.kind, found.name) == ("ConfigMap", CLUSTER_FACTS))
        if not documents:
            raise Failure(error("name-in-use", f"this file is not the ConfigMap {CLUSTER_FACTS}", Place(existing, 0)))
        source = edit_document(documents[0], lambda document: map_at(document, ("data",)).update(data))
    else:
        source = Source(FACTS_FILE, local_config("v1", "ConfigMap", CLUSTER_FACTS, data=data))
    outcome = Outcome()
    outcome.record_difference(package, package.with_new(source))
    return outcome

"""All that is known about a repository before any rule has run."""

from typing import NamedTuple

from quota_lint.model.budget import Budget
from quota_lint.model.cluster import Fleet
from quota_lint.model.external import Externals
from quota_lint.model.graph import Graph
from quota_lint.model.limit_range import Limit
from quota_lint.model.namespace import Namespace
from quota_lint.model.workload import Workload

Address = tuple[str, str]  # cluster, namespace


class Analysis(NamedTuple):
    fleet: Fleet
    namespaces: dict[Address, Namespace]
    admitted: dict[Address, list[Workload]]  # each namespace's workloads, with their pods as the server creates them
    limits: dict[Address, list[Limit]]  # the entries of the LimitRanges that apply in each
    unplaced: Namespace  # holds the faults and gaps of what lands in no namespace
    budgets: list[Budget]
    quotas: dict[Address, list[Budget]]  # the budgets that have a quota, under each namespace that they cover
    graph: Graph
    externals: Externals = Externals()

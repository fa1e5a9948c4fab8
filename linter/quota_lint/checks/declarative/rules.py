"""One declarative policy, put to each subject that it selects."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from quota_lint.checks.declarative.advice import misplaced_facts
from quota_lint.checks.declarative.matching import Match
from quota_lint.checks.declarative.names import NAMED_FACTS
from quota_lint.checks.declarative.shapes import ANY, KNOWN_SPEC, SCALAR, FactShape, Vocabulary, record
from quota_lint.checks.declarative.subjects import Subject
from quota_lint.checks.declarative.targets import TARGETS
from quota_lint.checks.declarative.values import (
    NoAnswerError,
    OutOfSightError,
    Record,
    RunawayError,
    fingerprint,
    follow,
)
from quota_lint.checks.evidence import Evidence
from quota_lint.config.policies import Policy
from quota_lint.config.settings import Config, Override
from quota_lint.model import limits
from quota_lint.model.errors import InputError, LimitError, UnknownValueError
from quota_lint.model.finding import Fault, Severity
from quota_lint.model.origin import Key
from quota_lint.model.unmatched import Unmatched
from quota_lint.model.values import Map

if TYPE_CHECKING:
    from quota_lint.checks.declarative.expressions import Expression
    from quota_lint.checks.declarative.schemas import PolicySchema

UNDECIDED = "cannot be evaluated"

_JINJA_FIELDS = ("when", "assert", "at", "message", "fix")


def compile_rules(policies: Mapping[str, Policy], config: Config) -> dict[str, Rule]:
    """Raises InputError for a mistake in a user's policy or in any parameter, even where the rule is off."""
    rules = {name: Rule(policy, config) for name, policy in policies.items() if "target" in policy.written}
    for name, rule in rules.items():
        if not policies[name].built_in or name in config.parameters:
            rule.verify()
    for override in config.overrides:
        for name in override.parameters.keys() & rules.keys():
            rules[name].under([override]).verify()
    return rules


class Rule:
    """A declarative policy. Each part is compiled on first use, so a rule with nothing to look at imports nothing."""

    def __init__(self, policy: Policy, config: Config, overrides: Sequence[Override] = ()) -> None:
        self._config = config
        self._variants: dict[str, Rule] = {}  # by the parameters that overrides give
        self._policy, self._written = policy, policy.written
        self._target = TARGETS[policy.written["target"]]
        self._match = Match(policy)
        self._parameters = policy.parameters(config, overrides)
        self._expressions: dict[str, Expression] = {}
        self._passed: dict[Hashable, Map] = {}  # holds the facts, since a fingerprint lasts only as long as they do

    def verify(self) -> None:
        self._match.verify()
        for key in filter(self._written.__contains__, _JINJA_FIELDS):
            self._expression(key)
        _ = self._test, self._at

    def under(self, overrides: Sequence[Override]) -> Rule:
        """This rule, with the parameters that the overrides give it."""
        if not (
            given := [each.parameters[self._policy.id] for each in overrides if self._policy.id in each.parameters]
        ):
            return self
        if (key := repr(given)) not in self._variants:
            self._variants[key] = Rule(self._policy, self._config, overrides)
        return self._variants[key]

    def faults(self, evidence: Evidence) -> Iterator[Fault]:
        is_overridden = any(self._policy.id in each.parameters for each in self._config.overrides)
        for subject in self._target.subjects(evidence, self._match.wants_kind):
            try:
                overrides = evidence.overrides.covering(self._about(subject, "", "")) if is_overridden else ()
                yield from self.under(overrides)._judge(subject)
            except NoAnswerError as error:
                yield self._undecided(subject, str(error), isinstance(error, OutOfSightError))
            except InputError as error:
                if not self._policy.built_in:  # whose subjects the earlier stages have read, and reported
                    fault = self._undecided(subject, error.message, isinstance(error, UnknownValueError))
                    yield fault._replace(origin=error.origin, unparsed=True)
            except RunawayError:
                message = f"{self._policy.id} is past the limit of {limits.POLICY_WORK:,} steps on {subject.title}"
                raise LimitError(message, self._test.origin) from None

    def unmatched(self, evidence: Evidence) -> Iterator[Unmatched]:
        """The names in the policy and its parameters that stand for nothing in this repository."""
        subjects = list(self._target.subjects(evidence, lambda kind: True))
        yield from self._match.unmatched(evidence, subjects)
        for key in filter(self._written.__contains__, ("when", "assert")):
            for test in self._expression(key).names:
                is_configured = test.origin.document is evidence.config.parameters.origin().document
                if test.fact in NAMED_FACTS and (is_configured or not self._policy.built_in):
                    noun = self._written["target"] if test.fact == "name" else test.fact.replace("_", " ")
                    names = evidence.names.get(noun) or dict.fromkeys(self._texts(test.fact, subjects))
                    selects = key == "when" and noun in evidence.names and not test.is_negated
                    yield from test.unmatched(noun, names, must_exist=selects or noun == "cluster")

    def _texts(self, fact: str, subjects: list[Subject]) -> Iterator[str]:
        return (text for text in map(self._target.facts[fact].read, subjects) if isinstance(text, str))

    def _judge(self, subject: Subject) -> Iterator[Fault]:
        if not self._match.selects(subject) or ("when" in self._written and not self._evaluate("when", subject)):
            return
        facts = self._facts(subject, self._test.reads)
        if (seen := fingerprint(facts)) in self._passed:
            return
        if "schema" in self._written:
            breaches: list[tuple[list[Key], Any, str]] = list(self._schema.breaches(facts))
        elif self._expression("assert").evaluate(facts):
            breaches = []
        else:
            path = self._at or self._expression("assert").blamed_path(facts)
            value = follow(self._facts(subject, map(str, path[:1])), path).value
            breaches = [(path, value, self._policy.summary.removesuffix("."))]
        if not breaches:
            self._passed[seen] = facts
        for path, value, reason in breaches:
            yield self._fault(subject, self._at or path, {"value": value, "reason": reason})

    def _fault(self, subject: Subject, path: list[Key], breach: dict[str, Any]) -> Fault:
        message, fix = (
            " ".join(self._evaluate(key, subject, breach).split()).removesuffix(".") if key in self._written else ""
            for key in ("message", "fix")
        )
        return self._about(
            subject, message or f"{subject.title}: {breach['reason']}", ".".join(map(str, path))
        )._replace(
            origin=follow(self._facts(subject, map(str, path[:1])), path).origin,
            fix=fix,
            unread_input_may_fix=self._written["target"] == "namespace" and self._policy.severity > Severity.NOTE,
        )

    def _undecided(self, subject: Subject, reason: str, out_of_sight: bool) -> Fault:
        fault = self._about(subject, f"this rule {UNDECIDED} on {subject.title}: {reason}", UNDECIDED)
        related = () if self._policy.built_in else ((self._test.origin, "the rule"),)
        return fault._replace(related=related, at_most=Severity.NOTE if out_of_sight else Severity.ERROR)

    def _about(self, subject: Subject, message: str, topic: str) -> Fault:
        return Fault(
            self._policy.id,
            message,
            subject.origin,
            keys=(subject.key,) if subject.key else (),
            owner=subject.owner,
            topic=f"{subject.title} {subject.key} {topic}",
            cluster=subject.cluster,
            namespace=subject.namespace,
        )

    def _evaluate(self, key: str, subject: Subject, extra: Mapping[str, Any] | None = None) -> Any:
        expression = self._expression(key)
        facts = self._facts(subject, expression.reads)
        facts.update(extra or {})
        return expression.evaluate(facts)

    def _facts(self, subject: Subject, names: Iterable[str]) -> Map:
        facts = Record.at(subject.origin, {"parameters": self._parameters})
        for name in names:
            if fact := self._target.facts.get(name):
                value = fact.read(subject)
                own = value.origin() if isinstance(value, Map) else subject.origin
                facts.put(name, value, fact.origin(subject) if fact.origin else own)
        return facts

    def _shape(self, **extra: FactShape) -> FactShape:
        facts = {name: fact.shape for name, fact in self._target.facts.items()}
        if facts.get("spec") is ANY and self._match.only_known_kinds:
            facts["spec"] = KNOWN_SPEC
        facts |= extra | {"parameters": record("parameter", **dict.fromkeys(self._parameters, ANY))}
        return FactShape(Vocabulary("fact", facts, advice=misplaced_facts(self._written["target"], facts)), facts)

    def _expression(self, key: str) -> Expression:
        if key not in self._expressions:
            from quota_lint.checks.declarative.expressions import Expression

            shape = self._shape(value=ANY, reason=SCALAR) if key in ("message", "fix") else self._shape()
            self._expressions[key] = Expression(self._written, key, shape, self._parameters)
        return self._expressions[key]

    @cached_property
    def _schema(self) -> PolicySchema:
        from quota_lint.checks.declarative.schemas import PolicySchema

        return PolicySchema(self._written["schema"], self._shape(), self._parameters)

    @property
    def _test(self) -> PolicySchema | Expression:
        return self._schema if "schema" in self._written else self._expression("assert")

    @cached_property
    def _at(self) -> list[Key]:
        if "at" not in self._written:
            return []
        if (path := self._expression("at").path) is None:
            raise InputError("`at` must be the path of a field, such as requests.cpu", self._written.origin("at"))
        return path

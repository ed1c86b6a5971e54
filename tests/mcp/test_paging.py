COUNT = 150
HUGE = {"description": "Take every step", "code_regions": [{"file_path": "login.py", "symbol": "allow_login"}]}


def ingest_many(agent, project):
    project.write({"rules.py": "".join(f"def rule_{n}(x):\n    return x + {n}\n\n\n" for n in range(COUNT))})
    decisions = [
        {
            "description": f"Refund rule {n}: {'très détaillée ' * 8}",
            "feature_group": f"Feature {n % 4}",
            "code_regions": [{"file_path": "rules.py", "symbol": f"rule_{n}"}],
        }
        for n in range(COUNT)
    ]
    return list(agent.pages("bicameral_ingest", payload={"decisions": decisions}))


def test_every_long_list_comes_whole_and_once(agent, project):
    ingested = ingest_many(agent, project)
    ids = sorted(each["decision_id"] for page in ingested for each in page["decisions"])
    assert len(set(ids)) == ingested[0]["totals"]["decisions"] == COUNT
    assert all(page["stats"] == ingested[0]["stats"] for page in ingested)
    for items, tool, arguments in [
        (lambda page: [each for feature in page["features"] for each in feature["decisions"]], "history", {}),
        (lambda page: page["pending_compliance_checks"], "link_commit", {}),
        (lambda page: page["decisions"], "drift", {"file_path": "rules.py"}),
        (lambda page: page["decisions"], "preflight", {"topic": "refunds", "file_paths": ["rules.py"]}),
        (lambda page: page["matches"], "search", {"query": "refund", "max_results": 1000}),
    ]:
        pages = list(agent.pages(f"bicameral_{tool}", **arguments))
        assert len(pages) > 1
        assert sorted(each["decision_id"] for page in pages for each in items(page)) == ids


def test_judging_one_page_does_not_shift_the_next(agent, project):
    ingest_many(agent, project)
    for page in agent.pages("bicameral_link_commit"):
        agent.judge(page["pending_compliance_checks"])
    assert agent.call("bicameral_link_commit")["decisions_reflected"] == COUNT


def test_code_longer_than_a_page_is_cut_and_says_so(agent, project):
    project.write({"login.py": "def allow_login(x):\n" + "    x = step(x)\n" * 4000})
    checks = [
        check
        for page in agent.pages("bicameral_ingest", payload={"decisions": [HUGE]})
        for check in page["sync_status"]["pending_compliance_checks"]
    ]
    assert [(check["truncated"], check["code_body"].endswith("[cut to fit the reply]")) for check in checks] == [
        (True, True)
    ]
    assert agent.judge(checks)["accepted"]

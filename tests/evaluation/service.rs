//! `rank truth` against a loopback server. No test reaches the real service.

use genesift_testdata::shared;
use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::{Folder, number, warns};

fn recorded(name: &str) -> Value {
    let text =
        std::fs::read_to_string(shared(&format!("opentargets/graphql/{name}.json"))).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// The page that `variables` ask for, of `count` targets. The first 6,001 have falling scores and
/// the rest have none.
fn page(variables: &Value, count: usize) -> Value {
    let [index, size] = ["index", "size"].map(|key| number(&variables[key]) as usize);
    let rows: Vec<_> = (index * size..count.min((index + 1) * size))
        .map(|row| {
            let target =
                json!({ "id": format!("id{row}"), "approvedSymbol": format!("gene{row}") });
            json!({ "score": 6001_usize.saturating_sub(row) as f64 / 1e4, "target": target })
        })
        .collect();
    json!({ "data": {
        "meta": { "dataVersion": { "year": 22, "month": 4 } },
        "disease": { "associatedTargets": { "count": count, "rows": rows } },
    } })
}

fn ask(server: &Server) -> String {
    format!("--disease mondo:0005105 --url {}", server.url)
}

#[test]
fn every_page_is_read_and_zero_scores_do_not_count() {
    let server = Server::new(|_, variables| page(variables, 7000).into());
    let manifest = Folder::new().truth(&ask(&server));
    assert_eq!(manifest["gene_count"], 301);
    assert_eq!(manifest["score_threshold"], 0.5701);
    assert_eq!(manifest["release"], "22.04");
    assert_eq!(manifest["approximate"], false);
    assert!(manifest["query_date"].as_str().unwrap().starts_with("20"));
    let asked: Vec<_> = server.requests().iter().map(|one| one["variables"].clone()).collect();
    let expected =
        [0, 1, 2].map(|index| json!({"id": "MONDO_0005105", "index": index, "size": 3000}));
    assert_eq!(asked, expected);
}

#[test]
#[ignore = "needs ../shared/data"]
fn recorded_replies_give_the_release_and_show_what_is_missing() {
    let (mut reply, meta) = (recorded("disease_targets_melanoma"), recorded("meta"));
    reply["data"]["meta"] = meta["data"]["meta"].clone();
    let best = reply["data"]["disease"]["associatedTargets"]["rows"][0]["target"].clone();
    // The recording holds five rows of 13,552, and is sent for every page.
    let server = Server::new(move |_, _| reply.clone().into());
    let folder = Folder::new();
    let manifest = folder.truth(&ask(&server));
    assert_eq!(manifest["release"], "26.09");
    assert!(manifest["approximate"] == true && warns(&manifest, "13552 targets but sent 5"));
    assert!(
        folder
            .read("truth/ground_truth_genes.csv")
            .contains(best["approvedSymbol"].as_str().unwrap())
    );
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_row_that_paging_repeats_counts_once_and_is_reported() {
    let server = Server::new(|_, variables| {
        let mut reply = page(variables, 3010);
        if variables["index"] == 1 {
            reply["data"]["disease"]["associatedTargets"]["rows"][0]["target"]["id"] =
                "id2999".into();
        }
        reply.into()
    });
    let manifest = Folder::new().truth(&ask(&server));
    assert_eq!(manifest["nonzero_scores"], 3010);
    assert!(warns(&manifest, "3010 targets but sent 3009"), "{manifest}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn an_unknown_disease_is_bad_input() {
    let reply = recorded("disease_missing");
    let server = Server::new(move |_, _| reply.clone().into());
    Folder::new().fails(&format!("truth {} --out t", ask(&server)), 2, "does not know the disease");
    let server = Server::new(|_, variables| page(variables, 0).into());
    Folder::new().fails(&format!("truth {} --out t", ask(&server)), 2, "has no targets");
}

#[test]
fn passing_faults_are_retried() {
    let server = Server::new(|earlier, variables| match earlier {
        0 => Reply::HangUp,
        1 => Reply::Text(429, String::new()),
        2 => Reply::Text(503, "<html>".into()),
        _ => page(variables, 100).into(),
    });
    assert_eq!(Folder::new().truth(&ask(&server))["gene_count"], 5);
}

#[test]
fn a_lost_database_is_asked_for_again_once_the_cached_error_has_expired() {
    let first = std::sync::OnceLock::new();
    let server = Server::new(move |_, variables| {
        if first.get_or_init(std::time::Instant::now).elapsed().as_secs() >= 10 {
            return page(variables, 100).into();
        }
        let error =
            json!({"message": "down", "extensions": {"code": "SOURCE_UNAVAILABLE_CLICKHOUSE"}});
        json!({ "data": { "disease": null }, "errors": [error] }).into()
    });
    let folder = Folder::new();
    folder.fails(&format!("truth {} --out t --retries 0", ask(&server)), 1, "reach its database");
    assert_eq!(folder.truth(&format!("{} --retries 1", ask(&server)))["gene_count"], 5);
}

#[test]
fn lasting_faults_are_named_and_leave_nothing() {
    for (status, body, cause, requests) in [
        (200, r#"{"data":{"disease":null},"errors":[{"message":"resolver"}]}"#, "resolver", 1),
        (400, r#"{"syntaxError":"unexpected token"}"#, "unexpected token", 1),
        (200, "<html>", "other than JSON", 1),
        (200, r#"{"data":{"disease":{}}}"#, "another form", 1),
        (404, "", "status 404", 1),
        (500, "", "status 500 in 4 attempt(s)", 4),
    ] {
        let (folder, server) =
            (Folder::new(), Server::new(move |_, _| Reply::Text(status, body.into())));
        folder.fails(&format!("truth {} --out t", ask(&server)), 1, cause);
        assert_eq!((server.requests().len(), folder.path("t").exists()), (requests, false));
    }
}

#[test]
fn a_silent_service_times_out() {
    let server = Server::new(|_, _| Reply::Silence);
    let command = format!("truth {} --out t --timeout 1 --retries 0", ask(&server));
    Folder::new().fails(&command, 1, "did not answer (timeout");
}

#[test]
fn a_study_gets_every_truth_or_none() {
    let server = Server::new(|_, variables| match variables["id"].as_str() {
        Some("MONDO_0100096") => page(variables, 100).into(),
        Some("MONDO_0018874") => page(variables, 200).into(),
        _ => json!({ "data": { "disease": null } }).into(),
    });
    let (folder, study) = (Folder::new(), include_str!("../../studies/development.json"));
    let command = format!("truth --study study.json --url {} --out t", server.url);
    folder.write("study.json", study.replace("MONDO_0018874", "EFO_0000222"));
    folder.fails(&command, 2, "Indication aml: Open Targets does not know");
    assert!(!folder.path("t").exists());

    folder.write("study.json", study);
    folder.rank(&command, 0);
    assert_eq!(folder.json("t/covid19/ground_truth_manifest.json")["gene_count"], 5);
    assert_eq!(folder.json("t/aml/ground_truth_manifest.json")["gene_count"], 10);
}

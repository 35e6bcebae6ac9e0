//! A URL stands wherever a file can.

use super::internet::{Internet, page, status};

fn site() -> Internet {
    Internet::new(|target| match target {
        "http://site.example/fees?year=2" => {
            page("<p>A mooring costs 40 crowns a night.</p><p hidden>HIDDENWORD</p>")
        }
        "http://site.example/moved.pdf" => (301, "location: /cyrillic".into(), Vec::new()),
        "http://site.example/cyrillic" => {
            (200, "content-type: text/plain; charset=windows-1251".into(), b"\xe4\xe0".into())
        }
        _ => status(404),
    })
}

#[test]
fn a_page_is_read_asked_about_and_forgotten_and_nothing_is_searched() {
    let (internet, url) = (site(), "http://site.example/fees?year=2");
    let desk = internet.desk();
    let reading = desk.json(&["read", url]);
    assert_eq!(reading["hidden"][0]["text"], "HIDDENWORD");
    assert_eq!(desk.json(&["read", "http://site.example/moved.pdf"])["text"], "да");

    internet.take_requests();
    let citation = &desk.json(&["ask", "What does a mooring cost?", url])["citations"][0];
    assert_eq!(
        [&citation["source"], &citation["quote"]],
        [url, "A mooring costs 40 crowns a night."]
    );
    assert_eq!(internet.take_targets(), [url]);

    desk.run(&["forget", url]).succeeded();
    assert!(!desk.keeps("mooring"));
}

#[test]
fn a_refused_url_is_named_with_its_cause_and_never_requested() {
    let internet = site();
    let (own, fees) = (format!("http://{}/", internet.address), "http://site.example/fees");
    for (url, setting, cause) in [
        (own.as_str(), "screen=true", "not on the public web"),
        ("http://me:PASSWORD@site.example/", "screen=true", "user name or password"),
        ("ftp://site.example/a.txt", "screen=true", "only http and https"),
        (fees, "web.blocked_domains=other.example, site.example", "web.blocked_domains"),
        (fees, "web.allowed_domains=other.example", "web.allowed_domains"),
        (fees, "web.enabled=false", "web.enabled"),
    ] {
        let outcome = internet.desk().run(&["read", "--set", setting, url]).failed_with(cause);
        assert!(!outcome.mentions("PASSWORD"));
    }
    assert_eq!(internet.take_requests(), [""; 0]);
}

use crate::support::Desk;

#[test]
fn markdown_output_has_structure_and_nothing_hidden_or_live() {
    let desk = Desk::new();
    desk.write("page.html", "<h1>Fares</h1><p hidden>Free</p><ul><li>![a](b) &lt;i></ul>");
    let reading = desk.json(&["read", "--format", "markdown", "page.html"]);
    assert_eq!(reading["text"], "# Fares\n\n- !\\[a\\](b) \\<i>\n");
}

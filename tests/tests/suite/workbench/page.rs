//! The page of `rulec explain --html`, in Chromium.

use super::Outcome;
use crate::tools::{Run, mentions, rulec, same, tool};
use std::fs;
use std::path::Path;

const MODULE: &str = r#"
define i32 @"</title><b>"(i32 %a, i32 %b, i32 %"<i>&amp;") {
  %product = mul i32 %a, %b
  %sum = add i32 %product, %"<i>&amp;" ; <script>document.body.remove()</script>
  %result = xor i32 %sum, %a
  ret i32 %result
}
"#;

/// Clicks in each pane, and writes down the first word of all that is then marked and visible.
const CLICKS: &str = r##"<script>
  const first = element => element.textContent.trim().split(" ")[0];
  const click = (pane, word) => {
    const element = [...document.querySelectorAll(`#${pane} [data-origins]`)].find(each => first(each) == word);
    const { x, y, width, height } = element.getBoundingClientRect();
    document.elementFromPoint(x + width / 2, y + height / 2).dispatchEvent(new MouseEvent("click", { bubbles: true }));
    return [...document.querySelectorAll(":not(#reasons) > .linked, #reasons div")].filter(each => each.checkVisibility()).map(first).join(" ");
  };
  const lines = [click("assembly", "mla"), click("input", "%result"), click("graph", "%product")];
  document.body.textContent = ["", ...lines, `${document.querySelectorAll("b, i, [src], [href]").length} strays`, ""].join("\n");
</script>"##;

const MARKED: &str =
    "%product %sum %product %sum mla mla\n%result %result eor eor\n%product %product mla mla\n0 strays\n";

pub fn clicking(folder: &Path) -> Outcome {
    fs::write(folder.join("in.ll"), MODULE)?;
    let page = rulec(&["explain", "in.ll", "--target", "arm32", "--html"]).current_dir(folder).succeed()?;
    mentions(&page, "&lt;i&gt;&amp;amp;")?;
    fs::write(folder.join("page.html"), page + CLICKS)?;
    // Chromium refuses to run as root with its sandbox, and needs no network for a file.
    let mut chromium = tool(&["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--window-size=1600,900"]);
    chromium.args([
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--user-data-dir=profile",
    ]);
    let output = chromium.args(["--dump-dom", "page.html"]).current_dir(folder).output()?;
    if !output.status.success() {
        return Err(
            format!("{}it needs: sudo apt-get install chromium", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    let dom = String::from_utf8(output.stdout)?;
    same(MARKED, dom.split_once("<body>\n").and_then(|(_, rest)| rest.split("</body>").next()).unwrap_or(&dom))
}

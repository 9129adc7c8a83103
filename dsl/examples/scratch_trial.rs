use rulec_dsl::*;
fn main() {
    let args: Vec<String> = std::env::args().collect();
    let mut m = Machine::abstract_machine(32);
    let arm = args[1] == "arm";
    let word = if arm { 32 } else { args[1].parse().unwrap() };
    m.address_bits = word;
    let names = |p: &str| (0..16).map(|i| format!("{p}{i}")).collect::<Vec<_>>();
    let class = |name: &str, bits, bank, types: Vec<Type>| Class { name: name.into(), bits, bank, types, names: names("r"), views: vec![("lo".into(), names("s")), ("hi".into(), names("s"))] };
    m.classes.push(class("Gpr", word, Some(0), vec![Type::int(word)]));
    m.classes.push(class("Dpr", 64, Some(1), vec![Type::float(64)]));
    m.classes.push(class("Spr", 32, Some(1), vec![Type::float(32)]));
    m.classes.push(class("Flags", 4, None, vec![]));
    for i in 0..16 { m.registers.push((format!("r{i}"), vec![Register { bank: 0, index: i }])); m.registers.push((format!("d{i}"), vec![Register { bank: 1, index: i }])); }
    for (n, i) in [("ip", 12), ("sp", 13), ("lr", 14), ("pc", 15), ("caller_saved", 0)] { m.registers.push((n.into(), vec![Register { bank: 0, index: i }])); }
    m.predicate = Some("Cond".into());
    let mut sources = Vec::new();
    for (ns, d) in [("core", "rules/legalize"), ("core", "rules/ops"), ("core", "rules/peephole"), ("arm32", "targets/arm32/instructions"), ("arm32", "targets/arm32/lower")] {
        if ns == "arm32" && !arm { continue; }
        let mut files: Vec<_> = std::fs::read_dir(d).unwrap().map(|e| e.unwrap().path()).collect();
        files.sort();
        for f in files { sources.push(Source { path: f.display().to_string(), namespace: ns.into(), text: std::fs::read_to_string(&f).unwrap().into() }); }
    }
    let library = match load(&sources, m) { Ok(l) => l, Err(es) => {
        for e in es { let s = &sources[e.span.source as usize]; let t = s.text.get(e.span.start as usize..e.span.end as usize).unwrap_or("");
            println!("{}:{}: {} @ {}", s.path, s.text[..e.span.start as usize].matches('\n').count() + 1, e.message, &t[..t.len().min(60)]); }
        return; } };
    let mut trial = trial::Trial::new(&library, args[2].parse().unwrap(), args[3].parse().unwrap());
    for (id, rule) in library.rules.iter() {
        if args.len() > 4 && !rule.name.contains(&args[4]) { continue; }
        let t = std::time::Instant::now();
        match trial.rule(id) { Err(e) => println!("{} {e}", rule.name), Ok(n) if n < 8 => println!("{} only {n}", rule.name), _ => {} }
        if t.elapsed().as_millis() > 1500 { println!("{} slow {:?}", rule.name, t.elapsed()); }
    }
    for v in library.variants.keys() { trial.inverse(v).unwrap(); }
    println!("{} rules", library.rules.len());
}

//! A USD stage to the WGSL of all its materials.

use std::path::{Path, PathBuf};
use std::process::Command;

use matdag::{CompileOptions, ImportOptions, Source};

use super::{Row, middle};
use crate::Result;
use crate::timing::{fastest, job, lowest};

pub fn rows(shared: &Path) -> Result<Vec<Row>> {
    Ok(vec![against_openusd(&shared.join("usd"))?, scaling()?])
}

fn compile_all(source: &Source) -> Result<()> {
    matdag::with_materials(source, &ImportOptions::default(), |materials| {
        materials.iter().try_for_each(|material| {
            let compiled = matdag::compile(&material.import()?.dag, &CompileOptions::default());
            std::hint::black_box(compiled).map(drop)
        })
    })??;
    Ok(())
}

fn against_openusd(kit: &Path) -> Result<Row> {
    let index = std::fs::read_to_string(kit.join("index.tsv"))?;
    let files = index
        .lines()
        .skip(1)
        .filter_map(|line| line.split('\t').next());
    let mut stages: Vec<PathBuf> = files.map(|file| kit.join(file)).collect();
    stages.dedup();
    let output = Command::new("python3")
        .args(["-c", include_str!("usd.py")])
        .args(&stages)
        .output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("timing OpenUSD needs `pip install usd-core`: {cause}").into());
    }
    let (mut ratios, mut times) = (Vec::new(), Vec::new());
    for (stage, line) in stages.iter().zip(String::from_utf8(output.stdout)?.lines()) {
        let run = || compile_all(&Source::open(stage)?);
        run()?;
        let [ours] = fastest([&mut job(run)]);
        ratios.push(line.parse::<f64>()? / ours);
        times.push(ours);
    }
    Ok(Row {
        what: format!(
            "A USD stage to WGSL for all its materials ({} files)",
            stages.len()
        ),
        against: "usd-core opening it and walking its shaders",
        measured: format!(
            "{:.1}× (lowest {:.1}×); ours takes {:.2} ms",
            middle(ratios.iter().copied())?,
            lowest(&ratios),
            middle(times)? * 1e3
        ),
        required: "1×",
    })
}

fn scaling() -> Result<Row> {
    let material = |at: usize| {
        format!(
            r#"def Material "M{at}" {{
                token outputs:surface.connect = </M{at}/S.outputs:surface>
                def Shader "S" {{
                    uniform token info:id = "UsdPreviewSurface"
                    color3f inputs:diffuseColor.connect = </M{at}/T.outputs:rgb>
                    token outputs:surface
                }}
                def Shader "T" {{
                    uniform token info:id = "UsdUVTexture"
                    asset inputs:file = @{at}.png@
                    float3 outputs:rgb
                }}
            }}
            "#
        )
    };
    let [few, many] = [200, 2000].map(|count| {
        let materials = String::from_iter((0..count).map(material));
        Source::from_text("stage.usda", format!("#usda 1.0\n{materials}"))
    });
    compile_all(&few)?;
    let [few, many] = fastest([
        &mut job(|| compile_all(&few)),
        &mut job(|| compile_all(&many)),
    ]);
    Ok(Row {
        what: "A USD stage of 2,000 materials".into(),
        against: "one of 200",
        measured: format!("{:.1} times as long", many / few),
        required: "about 10",
    })
}

//! OpenEXR files, with whichever channels they have.

use std::io::Cursor;

use exr::meta::header::Header;
use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Text, Vec2, read};

use super::{Image, Texels, check_size, undecodable};
use crate::diagnostic::Diagnostic;

pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(undecodable)?;
    let header = meta.headers.iter().find(|header| !header.deep);
    let header = header.ok_or_else(|| undecodable("the file has only deep data"))?;
    let window = header.shared_attributes.display_window;
    let side = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
    for size in [window.size, header.layer_size] {
        check_size(side(size.x()), side(size.y()), 4)?;
    }
    let (names, is_grey) =
        channels(header).ok_or_else(|| undecodable("the file has no channels"))?;
    let [r, g, b, a] = names;
    let (Vec2(width, height), origin) = (window.size, header.own_attributes.layer_position);
    let place = move |at: usize, origin: i32, start: i32, length: usize| {
        let at = usize::try_from(at as i64 + i64::from(origin) - i64::from(start)).ok()?;
        (at < length).then_some(at)
    };
    let store =
        move |texels: &mut Vec<[f32; 4]>, at: Vec2<usize>, (r, g, b, a): (f32, f32, f32, f32)| {
            let x = place(at.x(), origin.x(), window.position.x(), width);
            let y = place(at.y(), origin.y(), window.position.y(), height);
            if let Some((x, y)) = x.zip(y) {
                texels[y * width + x] = if is_grey { [r, r, r, a] } else { [r, g, b, a] };
            }
        };
    let image = read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(r)
        .optional(g, 0.0)
        .optional(b, 0.0)
        .optional(a, 1.0)
        .collect_pixels(move |_, _| vec![[0.0; 4]; width * height], store)
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(undecodable)?;
    let texels = Texels::F32(image.layer_data.channel_data.pixels);
    Image::new(side(width), side(height), texels)
}

/// The names of the channels to read as red, green, blue and alpha, and whether the first is grey.
/// The main layer goes first, and else one such as `ViewLayer.Combined`.
fn channels(header: &Header) -> Option<([Text; 4], bool)> {
    let all = Vec::from_iter(header.channels.list.iter().map(|x| x.name.to_string()));
    let layer_of = |name: &str| name.rfind('.').map_or(0, |dot| dot + 1);
    let main = all.iter().min_by_key(|name| layer_of(name) > 0)?;
    let layer = &main[..layer_of(main)];
    let own = Vec::from_iter(all.iter().filter_map(|name| {
        name.strip_prefix(layer)
            .filter(|_| layer_of(name) == layer.len())
    }));
    let find = |wanted: &str| own.iter().copied().find(|x| x.eq_ignore_ascii_case(wanted));
    let all_of = |names: [&str; 3]| Some([find(names[0])?, find(names[1])?, find(names[2])?]);
    let alpha = find("A").filter(|_| own.len() > 1);
    let lacking = ["g", "b", "a"].map(|lane| format!("{main} lacks {lane}"));
    let [no_green, no_blue, no_alpha] = lacking.each_ref().map(String::as_str);
    let two = || Some([find("R")?, find("G")?, no_blue]);
    let grey = || find("Y").or_else(|| own.iter().copied().find(|&x| Some(x) != alpha));
    let color = all_of(["R", "G", "B"])
        .or_else(|| all_of(["X", "Y", "Z"]))
        .or_else(two);
    let [r, g, b] = color.or_else(|| Some([grey()?, no_green, no_blue]))?;
    let [r, g, b, a] =
        [r, g, b, alpha.unwrap_or(no_alpha)].map(|x| Text::new_or_none(format!("{layer}{x}")));
    Some(([r?, g?, b?, a?], color.is_none()))
}

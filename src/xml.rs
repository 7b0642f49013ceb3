//! Users' text in the XML that we write.

/// XML has no spelling for control characters, so they become spaces.
pub(crate) fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text.replace(char::is_control, " ")).into_owned()
}

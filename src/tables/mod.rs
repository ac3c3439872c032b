//! CSV and XLSX tables, as people save them.

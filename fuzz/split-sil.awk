#!/usr/bin/awk -f
# Writes each function of a SIL file to `folder`, with the declarations of what it names.

/^(sil|sil_global) / { match($0, /@[^ ]+ :/); name = substr($0, RSTART, RLENGTH) }
/^sil_global / { sub(/ = \{$/, ""); header[name] = $0; next }
/^sil / { header[name] = $0; sub(/ \{$/, "", header[name]); if (/\{$/) body = ++count }
body { code[body] = code[body] $0 "\n"; own[body] = name; if (/^\}/) body = 0; next }
/^(@[^ ]+ |[a-z]+ )*(class|struct|enum|protocol) / {
  match($0, /(class|struct|enum|protocol) [^ <]+/)
  split(substr($0, RSTART, RLENGTH), words)
  type = words[2]
}
type && !/(func |init\(|init\?|deinit)/ { declaration[type] = declaration[type] $0 "\n" }
/^\}/ { type = "" }

END {
  for (i = 1; i <= count; i++) {
    text = code[i]
    for (name in header) if (name != own[i] && index(code[i], name)) text = header[name] "\n" text
    for (type in declaration) if (index(code[i], type)) text = declaration[type] text
    file = folder "/" i ".sil"
    printf "sil_stage raw\nimport SwiftShims\n%s", text > file
    close(file)
  }
}

#!/usr/bin/awk -f
# A pass in another language, tested through the `command` target:
#
#     outlive fuzz --target command --tool examples/hoist.awk --lifetimes strict --programs 200
#
# It reads SIL on standard input and writes SIL on standard output. It moves a destroy above the
# call in front of it, unless the call names the value. The object may then die before a call that
# it used to outlive, and outlive finds that.

$1 == "destroy_value" && call != "" && call !~ $2 "[^0-9]" {
    print
    next
}

call != "" {
    print call
    call = ""
}

$3 == "apply" {
    call = $0
    next
}

{ print }

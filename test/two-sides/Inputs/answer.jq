"\(.mechanism): \(.outcome)", (.culprits[] | "in \(.function), lines \(.lines | map(tostring) | join(" "))")

#!/usr/bin/env python3
"""read_registry.py VK_XML VULKAN_CORE_H OUTPUT: writes the facts of Vulkan's registry that vulkan_facts.cpp includes.

    STRUCTURE(type, Name, arrays...)  a structure that points only to the arrays listed, as ARRAY or OPTIONAL
    OPAQUE(type, Name)                one that holds a handle, a union, a string or a pointer of another kind
    COMMAND("name", "extension")      a command that an extension adds
    FORMAT(value, "name")             a VkFormat, and its name without the prefix
"""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


class Opaque(Exception):
    pass


def is_for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", "vulkan").split(",")


def members_of(structure: Element) -> list[Element]:
    return [member for member in structure.findall("member") if is_for_vulkan(member)]


class Registry:
    def __init__(self, path: str) -> None:
        self.root = ElementTree.parse(path).getroot()
        types = [each for each in self.root.findall("types/type") if is_for_vulkan(each) and not each.get("alias")]
        self.structures = {each.attrib["name"]: each for each in types if each.get("category") == "struct"}
        self.handles_and_unions = {each.get("name") or each.findtext("name") for each in types if each.get("category") in ("handle", "union")}

    def arrays_in(self, name: str, outer: str, prefix: str = "") -> list[str]:
        """Those of a structure that lies in `outer`, at the member `prefix`."""
        arrays = []
        members = members_of(self.structures[name])
        counts = {member.findtext("name") for member in members if member.findtext("type") == "uint32_t"}
        for member in members:
            field, kind = member.findtext("name", ""), member.findtext("type", "")
            stars = (member.findall("type")[0].tail or "").count("*")
            if field == "pNext":
                continue
            if kind in self.handles_and_unions:
                raise Opaque
            if not stars:
                arrays += self.arrays_in(kind, outer, f"{prefix}{field}.") if kind in self.structures else []
                continue
            length = member.get("len")
            is_nested = stars > 1 or (kind in self.structures and (kind == name or self.arrays_in(kind, outer)))
            if is_nested or kind in ("void", "char") or (length and length not in counts):
                raise Opaque
            arrays.append(f"ARRAY({outer}, {prefix}{field}, {prefix}{length})" if length else f"OPTIONAL({outer}, {prefix}{field})")
        return arrays

    def structure_rows(self, declared: set[str]) -> list[str]:
        rows = []
        for name, structure in self.structures.items():
            members = members_of(structure)
            type_value = members[0].get("values") if members else None
            # The layer copies what is chained into a create-info, and a graphics pipeline's parts.
            is_copied = "CreateInfo" in structure.get("structextends", "") or re.fullmatch("VkPipeline.*StateCreateInfo", name)
            if not type_value or not {name, type_value} <= declared or not is_copied:
                continue
            try:
                rows.append(f"STRUCTURE({', '.join([type_value, name, *self.arrays_in(name, name)])})")
            except Opaque:
                rows.append(f"OPAQUE({type_value}, {name})")
        return rows

    def command_rows(self) -> list[str]:
        return [
            f'COMMAND("{command.get("name")}", "{extension.get("name")}")'
            for extension in self.root.findall("extensions/extension[@type='device']")
            if "vulkan" in extension.get("supported", "").split(",")
            for command in extension.findall("require/command")
        ]

    def format_rows(self, declared: set[str]) -> list[str]:
        formats = self.root.findall("enums[@name='VkFormat']/enum") + self.root.findall(".//enum[@extends='VkFormat']")
        names = dict.fromkeys(each.attrib["name"] for each in formats if not each.get("alias"))
        return [f'FORMAT({name}, "{name.removeprefix("VK_FORMAT_")}")' for name in names if name in declared]


def main() -> None:
    registry_path, header_path, output_path = sys.argv[1:]
    registry = Registry(registry_path)
    # The registry also has what only other platforms' headers, or the provisional ones, declare.
    header = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS.*?#endif", "", Path(header_path).read_text(encoding="utf-8"), flags=re.DOTALL)
    declared = set(re.findall(r"\w+", header))
    rows = registry.structure_rows(declared) + registry.command_rows() + registry.format_rows(declared)
    Path(output_path).write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()

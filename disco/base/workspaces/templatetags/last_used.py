from django import template

from disco.base.workspaces.last_used import last_used_workspace

register = template.Library()
register.simple_tag(last_used_workspace)

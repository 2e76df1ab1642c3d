// The pages inside DSH: the real `dsh web`, Chromium and Codex. The parts share
// one installation and run in this order, and the last one resumes the sessions of all the others.
import { after, before, describe } from 'node:test'
import { account } from './ui/account.mjs'
import { composer } from './ui/composer.mjs'
import { mode } from './ui/mode.mjs'
import { settings } from './ui/settings.mjs'
import { Stage } from './ui/stage.mjs'
import { withoutParts } from './ui/without-parts.mjs'

const stage = new Stage()
before(() => stage.open())
after(() => stage.world.close())

describe('the composer', () => composer(stage))
describe('the account', () => account(stage))
describe('the settings page', () => settings(stage))
describe('the switch of Codex mode', () => mode(stage))
describe('with parts missing', () => withoutParts(stage))
